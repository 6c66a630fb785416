/* Which way round the globe each edge of a path goes, as it was written. */
#ifndef GEOMETRY_EARTH_ROUTE_H
#define GEOMETRY_EARTH_ROUTE_H

#include "geometry/core/shape.h"

struct route {
    const struct path *path;
    const struct point *run;
    /* An edge of 360° between two edges that run along meridians goes all round, as written. */
    bool full_turns;
    long laps; /* How often a ring goes round the globe, eastward. */
};

struct route route_of(const struct shape *shape, const struct path *path);

/* The edge that ends at vertex `index` really ends this many times 360° farther east. */
long route_laps(const struct route *route, uint32_t index);

/* The end of that edge with those turns added, so that the edge is a plain straight line. */
static inline struct point route_end(const struct route *route, uint32_t index)
{
    struct point end = route->run[index];
    return (struct point){end.x + 360 * (double)route_laps(route, index), end.y};
}

#endif
