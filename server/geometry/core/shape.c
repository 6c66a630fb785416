#include "geometry/core/shape.h"

#include "base/mem.h"
#include "geometry/core/edge_tree.h"

void shape_share(struct shape *shape)
{
    if (shape)
        atomic_fetch_add_explicit(&shape->other_owners, 1, memory_order_relaxed);
}

void shape_free(struct shape *shape)
{
    if (!shape || atomic_fetch_sub_explicit(&shape->other_owners, 1, memory_order_acq_rel) > 0)
        return;
    if (shape->earth)
        shape_free(shape->earth->chart);
    mem_free(shape->earth);
    mem_free(shape->edge_tree);
    mem_free(shape);
}

size_t shape_bytes(const struct shape *shape)
{
    if (!shape)
        return 0;
    size_t of_earth = shape->earth ? mem_size(shape->earth) + shape_bytes(shape->earth->chart) : 0;
    return mem_size(shape) + mem_size(shape->edge_tree) + of_earth;
}

struct shape *shape_paths_in_world(struct solid solid)
{
    const struct shape *shape = solid.shape;
    size_t path_bytes = shape->path_count * sizeof *shape->paths;
    struct shape *copy =
        mem_alloc(sizeof *copy + path_bytes + shape->vertex_count * sizeof(struct point));
    if (!copy)
        return NULL;
    *copy = (struct shape){.path_count = shape->path_count,
                           .vertex_count = shape->vertex_count,
                           .only_polygons = shape->only_polygons};
    memcpy(copy->paths, shape->paths, path_bytes);
    struct point *vertices = (struct point *)shape_vertices(copy);
    for (uint32_t i = 0; i < shape->vertex_count; i++)
        vertices[i] = pose_to_world(solid.pose, shape_vertices(shape)[i]);
    return copy;
}

struct box shape_run_bounds(const struct point *run, size_t count, double radius)
{
    struct box bounds = box_empty();
    for (size_t i = 0; i < count; i++)
        bounds = box_union(bounds, box_around(run[i], radius));
    return bounds;
}

struct box shape_bounds(const struct shape *shape, const struct pose *pose, struct budget *budget)
{
    if (shape->edge_tree && !pose_is_turned(pose)) {
        struct box local = edge_tree_bounds(shape->edge_tree);
        return (struct box){pose_to_world(pose, local.min), pose_to_world(pose, local.max)};
    }
    bool is_posed = !pose_is_identity(pose);
    struct box bounds = box_empty();
    if (!budget_spend(budget, shape->vertex_count))
        return bounds;
    for (uint32_t i = 0; i < shape->path_count; i++) {
        const struct path *path = &shape->paths[i];
        const struct point *run = shape_vertices(shape) + path->first;
        struct box core = box_empty();
        for (uint32_t k = 0; k < path->count; k++)
            core = box_including(core, is_posed ? pose_to_world(pose, run[k]) : run[k]);
        bounds = box_union(bounds, box_grown(core, path->radius));
    }
    return bounds;
}

struct holding {
    struct point p;
    uint32_t polygon; /* The one being counted. */
    bool inside;      /* Inside that polygon so far. Once the visits stop, the answer. */
};

static inline bool count_run(void *context, const struct path *path, const struct point *run,
                             size_t count)
{
    struct holding *holding = context;
    if (path->polygon != holding->polygon) {
        if (holding->inside)
            return false;
        holding->polygon = path->polygon;
    }
    if (path->radius > 0) {
        struct nearest nearest = {.distance = INFINITY};
        edges_nearest(run, count, path->radius, holding->p, &nearest);
        holding->inside = nearest.distance == 0;
        return !holding->inside;
    }
    enum crossing crossing = edges_cross_ray(run, count, holding->p);
    if (crossing == CROSSING_ON)
        holding->inside = true;
    else if (crossing == CROSSING_ODD && path->polygon != NO_POLYGON)
        holding->inside = !holding->inside;
    return crossing != CROSSING_ON;
}

bool shape_holds(const struct shape *shape, struct point p, struct budget *budget)
{
    struct holding holding = {.p = p, .polygon = NO_POLYGON};
    shape_along_ray(shape, p, count_run, &holding, budget);
    return holding.inside;
}

struct approach {
    struct run_search search;
    struct point p;
    struct nearest best;
};

static inline double approach_gap(const struct run_search *search, struct box box)
{
    return box_distance(box, CONTAINER_OF(search, struct approach, search)->p);
}

static inline void approach_run(struct run_search *search, const struct path *path,
                                const struct point *run, size_t count)
{
    struct approach *approach = CONTAINER_OF(search, struct approach, search);
    edges_nearest(run, count, path->radius, approach->p, &approach->best);
    search->limit = approach->best.distance;
}

static void approach_surface(struct run_search *search, const struct path *path,
                             const struct point *run, size_t count)
{
    struct approach *approach = CONTAINER_OF(search, struct approach, search);
    struct nearest core = {.distance = INFINITY};
    edges_nearest(run, count, 0, approach->p, &core);
    if (fabs(core.distance - path->radius) <= search->limit) {
        struct point outward = point_unit(point_sub(approach->p, core.point));
        search->limit = fabs(core.distance - path->radius);
        approach->best = (struct nearest){
            search->limit, point_add(core.point, point_scale(outward, path->radius))};
    }
}

static inline bool approach(const struct shape *shape, struct run_search search, struct point p,
                            struct nearest *found)
{
    /* Any real point wins a tie with this one, so a distance of exactly the limit is taken. */
    struct approach state = {search, p, {search.limit, {INFINITY, INFINITY}}};
    shape_search(shape, &state.search);
    *found = state.best;
    return found->point.x != INFINITY;
}

bool shape_nearest(const struct shape *shape, struct point p, double radius, struct nearest *found,
                   struct budget *budget)
{
    if (shape_may_hold(shape, p) && shape_holds(shape, p, budget)) {
        *found = (struct nearest){0, p};
        return true;
    }
    if (shape->path_count == 1 && !shape->edge_tree) {
        *found = (struct nearest){radius, {INFINITY, INFINITY}};
        budget_spend(budget, shape->vertex_count);
        edges_nearest(shape_vertices(shape), shape->vertex_count, shape->paths->radius, p, found);
        return found->point.x != INFINITY;
    }
    return approach(
        shape,
        (struct run_search){
            .gap = approach_gap, .visit = approach_run, .limit = radius, .budget = budget},
        p, found);
}

bool shape_surface(const struct shape *shape, struct point p, double radius, struct nearest *found,
                   struct budget *budget)
{
    return approach(
        shape,
        (struct run_search){
            .gap = approach_gap, .visit = approach_surface, .limit = radius, .budget = budget},
        p, found);
}

static union {
    struct shape shape;
    char bytes[sizeof(struct shape) + sizeof(struct path) + 2 * sizeof(struct point)];
} origin = {.shape = {.path_count = 1, .vertex_count = 2, .position_count = 1, .is_round = true}};

__attribute__((constructor)) static void draw_origin(void)
{
    origin.shape.paths[0] = (struct path){.count = 2, .polygon = NO_POLYGON};
}

const struct shape *const shape_origin = &origin.shape;
