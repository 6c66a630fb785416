/* Joins unordered segments, which bound a region by the even-odd rule, into valid polygons. */
#ifndef GEOMETRY_OVERLAY_RINGS_H
#define GEOMETRY_OVERLAY_RINGS_H

#include "geometry/core/shape_builder.h"

struct segment {
    struct point ends[2];
};

/* Moves ends that are within the tolerance of each other to one point. False if out of memory. */
bool rings_weld(struct segment *segments, size_t count, double tolerance);

/*
 * The segments may meet only at their ends, and two that are the same cancel. The array is
 * overwritten. Returns a Polygon or MultiPolygon, with counter-clockwise outer rings. NULL if that
 * would be empty; or, with *failed set, if memory or the budget ran out.
 */
struct shape *rings_assemble(struct segment *segments, size_t count, struct budget *budget,
                             bool *failed);

#endif
