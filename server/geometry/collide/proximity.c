#include "geometry/collide/proximity.h"

#include "geometry/core/edge_tree.h"

/* Looks at the runs of `own` that are near a box in its coordinates. */
struct sweep {
    struct run_search search;
    struct solid own, other;
    struct box near;
    double range;
    /* When edges are compared: a run of the other, in own coordinates. */
    const struct point *run;
    size_t count;
};

static struct point carry(struct point p, const struct pose *from, const struct pose *to)
{
    return pose_to_local(to, pose_to_world(from, p));
}

static double gap_to_box(const struct run_search *search, struct box box)
{
    return box_meets(box, CONTAINER_OF(search, struct sweep, search)->near) ? 0 : INFINITY;
}

static bool sweep_finds(struct sweep sweep)
{
    sweep.search.gap = gap_to_box;
    shape_search(sweep.own.shape, &sweep.search);
    return sweep.search.limit < 0;
}

static bool any_vertex_within(const struct point *vertices, size_t vertex_count,
                              const struct point *run, size_t count, double reach)
{
    struct nearest nearest = {.distance = INFINITY};
    for (size_t i = 0; i < vertex_count && nearest.distance > reach; i++)
        edges_nearest(run, count, 0, vertices[i], &nearest);
    return nearest.distance <= reach;
}

static void compare_runs(struct run_search *search, const struct path *path,
                         const struct point *run, size_t count)
{
    const struct sweep *sweep = CONTAINER_OF(search, struct sweep, search);
    double reach = sweep->range + path->radius;
    bool touching = false;
    if (!box_meets(shape_run_bounds(run, count, path->radius), sweep->near))
        return;
    budget_spend(search->budget, count * sweep->count * (reach > 0 ? 4 : 1));
    for (size_t i = 1; i < count && !touching; i++) {
        for (size_t k = 1; k < sweep->count && !touching; k++)
            touching = edge_touches_edge(run[i - 1], run[i], sweep->run[k - 1], sweep->run[k]);
    }
    if (touching || (reach > 0 && (any_vertex_within(run, count, sweep->run, sweep->count, reach) ||
                                   any_vertex_within(sweep->run, sweep->count, run, count, reach))))
        search->limit = -1;
}

/* Where no edges touch, a path is inside the other shape if its first vertex is. */
static void test_start(struct run_search *search, const struct path *path, const struct point *run,
                       size_t count)
{
    const struct sweep *sweep = CONTAINER_OF(search, struct sweep, search);
    (void)count;
    if (run != shape_vertices(sweep->own.shape) + path->first)
        return;
    struct point start = carry(run[0], sweep->own.pose, sweep->other.pose);
    if (shape_may_hold(sweep->other.shape, start) &&
        shape_holds(sweep->other.shape, start, search->budget))
        search->limit = -1;
}

static void test_run(struct run_search *search, const struct path *path, const struct point *run,
                     size_t count)
{
    const struct sweep *sweep = CONTAINER_OF(search, struct sweep, search);
    test_start(search, path, run, count);
    if (search->limit < 0)
        return;
    struct point carried[EDGE_TREE_THRESHOLD];
    for (size_t i = 0; i < count; i++)
        carried[i] = carry(run[i], sweep->own.pose, sweep->other.pose);
    double reach = sweep->range + path->radius;
    double slack = ROUNDING_SLACK * (reach + point_magnitude(sweep->other.shape->circle.centre) +
                                     sweep->other.shape->circle.radius);
    if (sweep_finds((struct sweep){{.visit = compare_runs, .budget = search->budget},
                                   sweep->other,
                                   sweep->own,
                                   shape_run_bounds(carried, count, reach + slack),
                                   reach,
                                   carried,
                                   count}))
        search->limit = -1;
}

static bool comes_first(struct solid a, struct solid b, struct circle first, struct circle second)
{
    if (a.shape->vertex_count != b.shape->vertex_count)
        return a.shape->vertex_count < b.shape->vertex_count;
    return first.radius != second.radius ? first.radius < second.radius
                                         : !point_before(second.centre, first.centre);
}

bool solids_within(struct solid a, struct solid b, double range, struct budget *budget)
{
    struct circle first = solid_circle(a);
    struct circle second = solid_circle(b);
    if (!comes_first(a, b, first, second))
        return solids_within(b, a, range, budget);
    double slack =
        ROUNDING_SLACK * (point_magnitude(first.centre) + point_magnitude(second.centre) +
                          first.radius + second.radius + range);
    if (point_distance(first.centre, second.centre) > first.radius + second.radius + range + slack)
        return false;

    const struct point *vertices = shape_vertices(a.shape);
    struct nearest nearest;
    if (a.shape->vertex_count == 2 && point_equal(vertices[0], vertices[1]))
        return shape_nearest(b.shape, carry(vertices[0], a.pose, b.pose),
                             range + a.shape->paths[0].radius, &nearest, budget);

    struct box b_in_a =
        box_around(pose_to_local(a.pose, second.centre), second.radius + range + slack);
    struct box a_in_b = box_around(pose_to_local(b.pose, first.centre), first.radius + slack);
    return sweep_finds((struct sweep){
               {.visit = test_run, .budget = budget}, a, b, b_in_a, .range = range}) ||
           sweep_finds(
               (struct sweep){{.visit = test_start, .budget = budget}, b, a, .near = a_in_b});
}
