/* The sizes of a shape. Each function reads every vertex. */
#ifndef GEOMETRY_CORE_MEASURE_H
#define GEOMETRY_CORE_MEASURE_H

#include "geometry/core/shape.h"

/*
 * Distances from the centroid to the shape's distinct vertices, leaving out those of holes. A
 * circle, or a capsule's end, counts as one vertex at its far side.
 */
struct radii {
    double min, mean, max;
};

struct measures {
    struct point centroid;
    double area, perimeter;
    struct radii radii;
    double inner;
};

/* The work of any of these, in budget units. */
static inline size_t measure_cost(const struct shape *shape)
{
    return 32 * (size_t)shape->vertex_count;
}

double measure_perimeter(const struct shape *shape);

/* False if out of memory. */
bool measure_radii(struct solid solid, struct point centroid,
                   double (*distance)(struct point, struct point), struct radii *radii);

/* How deep the centroid lies in the part that holds it deepest; 0 if none does. */
double measure_inner_radius(const struct shape *shape, struct point centroid);

#endif
