/*
 * A bounding volume hierarchy that finds the few edges of a large shape that a query needs. The
 * paths are cut into short runs of edges. Each run has a box, each eight boxes have a box, and so
 * on up to the root.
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

/* The tree is one allocation; free it with mem_free. NULL if out of memory. */
struct edge_tree *edge_tree_new(const struct shape *shape);

struct box edge_tree_bounds(const struct edge_tree *edge_tree);

void edge_tree_along_ray(const struct shape *shape, struct point p, run_visitor *visit,
                         void *context, struct budget *budget);

/*
 * A branch-and-bound search for the runs that matter, the most promising first. Embed it in the
 * search's own state.
 */
struct run_search {
    /* A lower bound, such as a distance, for all runs in the box. Infinite if none can matter. */
    double (*gap)(const struct run_search *search, struct box box);
    void (*visit)(struct run_search *search, const struct path *path, const struct point *run,
                  size_t count);
    /* Boxes with a greater gap are skipped. `visit` may lower it; below 0 ends the search. */
    double limit;
    struct budget *budget;
    /* Optional: boxes that miss it are skipped more cheaply than by `gap`, which may then be NULL.
     */
    const struct box *window;
};

void edge_tree_search(const struct shape *shape, struct run_search *search);

/* Searches a shape with or without a tree. A run has at most EDGE_TREE_THRESHOLD vertices. */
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
 * For point in polygon: visits every run that p could lie on, or that could change a ring's
 * crossing count along the ray from p towards +x, and maybe others. The runs of one polygon come
 * together. It works with or without a tree.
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
