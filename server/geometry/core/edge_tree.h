/*
 * Finds the few edges of a large shape that a query needs. Its paths are cut into short runs,
 * and boxes are laid over the runs, eight to a box, level upon level.
 */
#ifndef GEOMETRY_CORE_EDGE_TREE_H
#define GEOMETRY_CORE_EDGE_TREE_H

#include "base/list.h"
#include "geometry/core/shape.h"

/* Shapes with no more vertices than this are scanned instead. */
#define EDGE_TREE_THRESHOLD 32

/* Returns false to stop the visits. */
typedef bool run_visitor(void *context, const struct path *path, const struct point *run,
                         size_t count);

/* One block, for mem_free. NULL if out of memory. */
struct edge_tree *edge_tree_new(const struct shape *shape);

struct box edge_tree_bounds(const struct edge_tree *edge_tree);

void edge_tree_along_ray(const struct shape *shape, struct point p, run_visitor *visit,
                         void *context, struct budget *budget);

/* Embed this in the state of a search for the runs that matter, the most promising first. */
struct run_search {
    /* No run in the box can do better than this. Infinite if none matters at all. */
    double (*gap)(const struct run_search *search, struct box box);
    void (*visit)(struct run_search *search, const struct path *path, const struct point *run,
                  size_t count);
    double limit; /* Greater gaps are passed over. `visit` may lower it; below 0 ends the search. */
    struct budget *budget;
};

void edge_tree_search(const struct shape *shape, struct run_search *search);

/* For shapes of any size. A run has at most EDGE_TREE_THRESHOLD vertices. */
static inline void shape_search(const struct shape *shape, struct run_search *search)
{
    if (shape->edge_tree) {
        edge_tree_search(shape, search);
        return;
    }
    for (uint32_t i = 0; i < shape->path_count && search->limit >= 0; i++) {
        const struct path *path = &shape->paths[i];
        if (budget_spend(search->budget, 2 * (size_t)path->count))
            search->visit(search, path, shape_vertices(shape) + path->first, path->count);
    }
}

/*
 * Visits the runs that can hold p or change a ring's parity along the ray from p towards +x,
 * and maybe others. The runs of one polygon come together. For shapes of any size.
 */
static inline void shape_along_ray(const struct shape *shape, struct point p, run_visitor *visit,
                                   void *context, struct budget *budget)
{
    if (shape->edge_tree) {
        edge_tree_along_ray(shape, p, visit, context, budget);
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
