/*
 * Finds the few edges of a large shape that a query needs. Its paths are cut into short runs,
 * and boxes are laid over the runs, eight to a box, level upon level.
 */
#ifndef GEOMETRY_OUTLINE_H
#define GEOMETRY_OUTLINE_H

#include "geometry/shape.h"

/* Shapes with no more vertices than this are scanned instead. */
#define OUTLINE_THRESHOLD 32

/* Returns false to stop the visits. */
typedef bool run_visitor(void *context, const struct path *path, const struct point *run,
                         size_t count);

/* One block, for mem_free. NULL if out of memory. */
struct outline *outline_new(const struct shape *shape);

struct box outline_bounds(const struct outline *outline);

void outline_along_ray(const struct shape *shape, struct point p, run_visitor *visit, void *context,
                       struct budget *budget);

/* Improves `best` with the nearest point on any path. */
void outline_nearest(const struct shape *shape, struct point p, struct nearest *best,
                     struct budget *budget);

/*
 * Visits the runs that can hold p or change a ring's parity along the ray from p towards +x,
 * and maybe others. The runs of one polygon come together. For shapes of any size.
 */
static inline void shape_along_ray(const struct shape *shape, struct point p, run_visitor *visit,
                                   void *context, struct budget *budget)
{
    if (shape->outline) {
        outline_along_ray(shape, p, visit, context, budget);
        return;
    }
    budget_spend(budget, shape->vertex_count);
    for (uint32_t i = 0; i < shape->path_count; i++) {
        const struct path *path = &shape->paths[i];
        if (!visit(context, path, shape_vertices(shape) + path->first, path->count))
            return;
    }
}

#endif
