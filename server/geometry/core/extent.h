/*
 * Collects the bounds of many boxes. On the Earth (`round`), the result is the shortest range of
 * longitudes that covers them all, so it leaves out the widest gap and may cross the antimeridian.
 */
#ifndef GEOMETRY_CORE_EXTENT_H
#define GEOMETRY_CORE_EXTENT_H

#include "geometry/core/point.h"

#define EXTENT_DEGREES 360

struct extent {
    bool round;
    struct box box;
    /* The range covered within each degree of longitude. A gap inside one degree is overlooked. */
    struct {
        double west, east;
    } degrees[EXTENT_DEGREES];
};

void extent_begin(struct extent *extent, bool round);

/* On the Earth, longitudes are within ±180, and a box across the antimeridian has min.x > max.x. */
void extent_add(struct extent *extent, struct box box);
struct box extent_box(const struct extent *extent);

#endif
