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
#include "geometry/collide/shade.h"

/* One body that is cover. */
struct shield {
    struct solid solid;
    struct circle circle;
    struct point origin; /* Where rays that are tested against it start. */
    double lead;         /* The rays skip this distance first, if the blast is on its surface. */
};

/*
 * Set `centre`, `radius` and `budget`, and zero the rest. Use one for all targets, to reuse its
 * arrays.
 */
struct blast {
    struct point centre;
    double radius;
    struct budget *budget;

    struct shield *shields;
    size_t shield_count, shield_capacity;
    double *angles;
    size_t angle_count, angle_capacity;
    struct shade *shade; /* Aim it at each target before its cover is added. */
    bool out_of_memory;
};

/* Adds cover for the next blast_exposure, unless the blast lies deep inside it. */
void blast_add_cover(struct blast *blast, struct solid cover, struct solid target);

/* Whether that cover stops a ray from the blast before it has gone this far. */
bool blast_is_shielded(struct blast *blast, struct point direction, double distance);

/*
 * The share of the target that is exposed, from 0 to 1. `nearest` is the target's nearest point to
 * the blast, and must be within its radius. Afterwards the list of cover is empty again.
 */
double blast_exposure(struct blast *blast, struct solid target, struct nearest nearest);

/* Whether any of the target within the field and the radius is exposed. It too empties the list. */
bool blast_sees(struct blast *blast, struct solid target, struct field_of_view field);

void blast_free(struct blast *blast);

#endif
