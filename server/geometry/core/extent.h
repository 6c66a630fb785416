/* The bounds of many boxes. On the Earth, that is all longitudes but for their widest gap. */
#ifndef GEOMETRY_CORE_EXTENT_H
#define GEOMETRY_CORE_EXTENT_H

#include "geometry/core/point.h"

#define EXTENT_DEGREES 360

struct extent {
    bool round;
    struct box box;
    /* What is taken of each degree. A gap inside one is overlooked. */
    struct {
        double west, east;
    } degrees[EXTENT_DEGREES];
};

void extent_begin(struct extent *extent, bool round);

/* If it is round, longitudes are within ±180, and a box may have min.x above max.x. */
void extent_add(struct extent *extent, struct box box);
struct box extent_box(const struct extent *extent);

#endif
