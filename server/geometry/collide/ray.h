/* Where a segment first meets a shape. */
#ifndef GEOMETRY_COLLIDE_RAY_H
#define GEOMETRY_COLLIDE_RAY_H

#include "geometry/core/shape.h"

struct ray {
    struct point from, to;
    struct point direction; /* Of length 1, or zero if the ends are one point. */
    double length;
};

struct impact {
    double distance;
    struct point point;
    struct point normal; /* Faces the ray's start. Zero if the ray starts inside the shape. */
    bool at_vertex;      /* To within rounding. Another edge may then hide the one that was hit. */
};

static inline struct ray ray_between(struct point from, struct point to)
{
    return (struct ray){from, to, point_unit(point_sub(to, from)), point_distance(from, to)};
}

/* The part of a half-line between two distances from its origin. */
static inline struct ray ray_along(struct point origin, struct point direction, double start,
                                   double end)
{
    return ray_between(point_add(origin, point_scale(direction, start)),
                       point_add(origin, point_scale(direction, end)));
}

/* Narrows [*enter, *leave] to where a line is within [low, high] on one axis. */
static inline void clip_axis(double start, double step, double low, double high, double *enter,
                             double *leave)
{
    if (step != 0) {
        double first = (low - start) / step;
        double second = (high - start) / step;
        *enter = greater(*enter, lesser(first, second));
        *leave = lesser(*leave, greater(first, second));
    } else if (start < low || start > high) {
        *enter = INFINITY;
    }
}

/* The slab test: how far along an endless ray the box begins. Infinite if the ray misses it. */
static inline double box_entry(struct box box, struct point from, struct point direction)
{
    double enter = 0;
    double leave = INFINITY;
    clip_axis(from.x, direction.x, box.min.x, box.max.x, &enter, &leave);
    clip_axis(from.y, direction.y, box.min.y, box.max.y, &enter, &leave);
    return enter <= leave * (1 + ROUNDING_SLACK) ? enter : INFINITY;
}

/* All in world coordinates. False if there is no impact within `limit`. */
bool ray_hits(const struct ray *ray, struct solid solid, double limit, struct impact *impact,
              struct budget *budget);

#endif
