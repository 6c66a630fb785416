/*
 * What differs between the plane and the Earth. Sets and queries measure only through this.
 * Points are in the space's own coordinates, and have been through space_wrap.
 */
#ifndef GEOMETRY_CORE_SPACE_H
#define GEOMETRY_CORE_SPACE_H

#include "geometry/core/measure.h"

struct space {
    const char *name;
    bool flat;         /* Only then are there angles, capsules, rays and shards. */
    struct point seam; /* Places with this |x| or |y| have more than one spelling. */

    /* Readies a new shape for the functions below. False if out of memory. */
    bool (*adopt)(struct shape *shape);
    /* The shape as flat polygons within the seams, for the raster. */
    const struct shape *(*chart)(const struct shape *shape);

    /*
     * The slot grid lies on a flat map. All that is within `distance` of a point is, on the map,
     * within reach() of where locate() puts it. enclose() bounds a solid there.
     */
    struct point (*locate)(struct point p);
    double (*reach)(struct point located, double distance);
    struct circle (*enclose)(struct solid solid);

    /* False only if all that this circle of the map stands for is over `range` from the solid. */
    bool (*may_reach)(struct solid solid, struct circle located, double range,
                      struct budget *budget);

    double (*distance)(struct point a, struct point b);
    /* The point that is a share of the way from a to b. */
    struct point (*between)(struct point a, struct point b, double share);
    bool (*holds)(struct solid solid, struct point p, struct budget *budget);
    /* p itself if it is inside. False if farther than `radius`. */
    bool (*nearest)(struct solid solid, struct point p, double radius, struct nearest *found,
                    struct budget *budget);
    bool (*within)(struct solid a, struct solid b, double range, struct budget *budget);

    /* min.x is above max.x if it lies across the seam. */
    struct box (*bounds)(struct solid solid, struct budget *budget);
    struct point (*centroid)(struct solid solid, struct budget *budget);
    /* False if the budget or memory ran out. */
    bool (*measure)(struct solid solid, struct measures *measures, struct budget *budget);
};

extern const struct space space_plane, space_earth;

/* For an x no more than a few turns out. Exact. */
static inline double wrap_within(double x, double seam)
{
    while (fabs(x) > seam)
        x -= copysign(2 * seam, x);
    return x;
}

static inline struct point space_wrap(const struct space *space, struct point p)
{
    return (struct point){wrap_within(p.x, space->seam.x), p.y};
}

static inline bool space_on_seam(const struct space *space, struct point p)
{
    return (fabs(p.x) == space->seam.x) | (fabs(p.y) == space->seam.y);
}

/* On the map: all that is within the distance of p. */
static inline struct circle space_around(const struct space *space, struct point p, double distance)
{
    struct point centre = space->locate(p);
    return (struct circle){centre, space->reach(centre, distance)};
}

/* Likewise of a solid. */
static inline struct circle space_near(const struct space *space, struct solid solid,
                                       double distance)
{
    struct circle circle = space->enclose(solid);
    circle.radius += distance + ROUNDING_SLACK * point_magnitude(circle.centre);
    return circle;
}

#endif
