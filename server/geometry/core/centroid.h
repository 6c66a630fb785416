#ifndef GEOMETRY_CORE_CENTROID_H
#define GEOMETRY_CORE_CENTROID_H

#include "geometry/core/edge_tree.h"

/* The centroid is of the area; with none, of the paths by length; else of the points. */
struct mass_properties {
    struct point centroid; /* Within the shape's bounds. */
    double area;
};

/* One short path is weighed when asked, which saves memory where there are many. */
static inline bool centroid_is_kept(size_t paths, size_t vertices)
{
    return paths > 1 || vertices > EDGE_TREE_THRESHOLD;
}

/* For a shape being built: marks its holes, and keeps its weight if it has room for that. */
void centroid_prepare(struct shape *shape);

struct mass_properties shape_mass_properties(const struct shape *shape);

#endif
