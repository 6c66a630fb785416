#ifndef GEOMETRY_CORE_CENTROID_H
#define GEOMETRY_CORE_CENTROID_H

#include "geometry/core/edge_tree.h"

/*
 * A shape's centroid and area. With no area, the centroid is that of its paths, weighted by length;
 * with no length either, it is the mean of its points.
 */
struct mass_properties {
    struct point centroid; /* Within the shape's bounds. */
    double area;
};

/*
 * Whether a shape of this size stores its mass properties. One with a single short path computes
 * them on demand, which saves memory in a set of many such shapes.
 */
static inline bool centroid_is_kept(size_t paths, size_t vertices)
{
    return paths > 1 || vertices > EDGE_TREE_THRESHOLD;
}

/* For a shape being built: marks which rings are holes, and stores its mass properties if kept. */
void centroid_prepare(struct shape *shape);

struct mass_properties shape_mass_properties(const struct shape *shape);

#endif
