/* A convex shape, in the form that sweeps and contacts need: a convex polygon grown by a radius. */
#ifndef GEOMETRY_COLLIDE_HULL_H
#define GEOMETRY_COLLIDE_HULL_H

#include "geometry/core/shape.h"

#define MOST_HULL_VERTICES 256

/* A straight side of a convex polygon. It runs from `start` along point_left(normal). */
struct face {
    struct point start, normal;
    double length;
};

/* It is turned as in the world, but its coordinates count from the shape's origin. */
struct hull {
    size_t count; /* A point has one face of no length, and a segment has two. */
    double radius;
    struct circle circle; /* Bounds it, radius included. The centre is inside the hull. */
    double thickness;     /* At most the polygon's least width. */
    struct face faces[MOST_HULL_VERTICES]; /* Counter-clockwise. */
};

extern const struct hull hull_point;

enum convexity {
    CONVEX,
    NOT_CONVEX,
    CONVEX_TOO_LARGE /* It has more than MOST_HULL_VERTICES, and was not looked at. */
};

static inline void hull_of_disc(struct hull *hull, struct circle disc)
{
    hull->count = 1;
    hull->radius = disc.radius;
    hull->circle = disc;
    hull->thickness = 0;
    hull->faces[0] = (struct face){disc.centre, {-1, 0}, 0};
}

/* Fills in the hull if the shape is CONVEX. Only the pose's angle is used. */
enum convexity hull_of(struct hull *hull, struct solid solid);

/* At most half its least width. */
static inline double hull_half_width(const struct hull *hull)
{
    return hull->thickness / 2 + hull->radius;
}

/* The work of hull_of, in budget units. */
static inline size_t hull_cost(const struct hull *hull)
{
    return 8 * hull->count;
}

#endif
