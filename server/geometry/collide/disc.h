/*
 * A short cut for the commonest mover: a disc that starts in the open and takes a short step. What
 * is in its reach is found once, and each piece of that is a rounded box to its centre. Whatever
 * comes near to a question of rounding is left to the general code.
 */
#ifndef GEOMETRY_COLLIDE_DISC_H
#define GEOMETRY_COLLIDE_DISC_H

#include "geometry/collide/cast.h"

#define MOST_ROUNDED_BOXES 24

/*
 * The Minkowski difference of the disc, where it set out, and a tile, an edge or a point. The box
 * of an edge has no height.
 */
struct rounded_box {
    struct point axis; /* The direction in the world of the box's x. */
    struct box box;
    double radius, tolerance;
    struct obstacle of;
    /* From the disc where it is now: how far off it is, and its outward normal there. */
    double gap;
    struct point normal;
};

struct disc_scene {
    struct point origin; /* Where the mover set out, */
    struct point shift;  /* and how far from there the gaps were measured. */
    size_t count;
    struct rounded_box boxes[MOST_ROUNDED_BOXES];
};

/*
 * All that a disc may touch as it slides. Each leg of a slide is a share of the way's projection on
 * some line, so by Thales's theorem its centre stays in the circle that has the way as a diameter.
 */
static inline struct circle disc_reach(struct circle disc, struct point way, double length)
{
    /* The margin is for a disc that ends just on a surface. */
    return (struct circle){point_along(disc.centre, way, 0.5), disc.radius + 0.501 * length};
}

/* False if the mover is no disc, overlaps something, or has too much in its reach. */
bool disc_scene_gather(struct disc_scene *scene, const struct mover *mover, struct point way);

/* Brings the gaps and normals up to date. */
void disc_scene_follow(struct disc_scene *scene, const struct mover *mover);

/* As cast_mover from a free place. Of the edge, it gives only the obstacle. False if in doubt. */
bool disc_cast(struct disc_scene *scene, const struct mover *mover, struct point way, double leeway,
               struct cast *cast);

#endif
