/*
 * How much of a target a blast reaches past its cover.
 *
 * Seen from the blast, the directions of vertices and tangents cut the circle into sectors. Within
 * one, the target is either met or missed throughout, and so is each cover; and one that does not
 * touch the target is either before it or behind it throughout. So one ray settles a sector.
 */
#ifndef GEOMETRY_COLLIDE_EXPOSURE_H
#define GEOMETRY_COLLIDE_EXPOSURE_H

#include "geometry/collide/ray.h"

struct shield {
    struct solid solid;
    struct circle circle;
    struct point origin; /* Of the rays against it. */
    double lead;         /* They start this far along, if the blast is on its surface. */
};

/* Set the first three. The rest starts as zero, and is worth keeping from one target to the next.
 */
struct blast {
    struct point centre;
    double radius;
    struct budget *budget;

    struct shield *shields;
    size_t shield_count, shield_capacity;
    double *angles;
    size_t angle_count, angle_capacity;
    bool out_of_memory;
};

/* Adds cover for the next blast_exposure, unless the blast lies deep inside it. */
void blast_add_cover(struct blast *blast, struct solid cover, struct solid target);

/* From 0 to 1. `nearest` is the target's to the blast, within its radius. Uses up the cover. */
double blast_exposure(struct blast *blast, struct solid target, struct nearest nearest);

void blast_free(struct blast *blast);

#endif
