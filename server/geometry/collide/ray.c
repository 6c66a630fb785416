#include "geometry/collide/ray.h"

#include "geometry/core/edge_tree.h"

#define NEAR_VERTEX 1e-13

struct cast {
    struct run_search search;
    struct ray ray; /* In the shape's coordinates. */
    double scale;   /* The size of the numbers that it was computed from. */
    bool ends_near; /* Its end may be in the shape. */
    bool hit, on_line;
    bool at_line; /* The path being tried is a line. */
    struct impact best;
};

/* At a corner, the side that faces the ray more squarely gives the normal. */
static void offer(struct cast *cast, struct impact impact)
{
    struct point direction = cast->ray.direction;
    double distance = impact.distance;
    if (distance > cast->search.limit ||
        (cast->hit && distance == cast->best.distance &&
         point_dot(impact.normal, direction) >= point_dot(cast->best.normal, direction)))
        return;
    cast->hit = true;
    cast->on_line = cast->at_line;
    cast->best = impact;
    cast->search.limit = distance;
}

static void offer_vertex(struct cast *cast, struct point vertex, struct point normal)
{
    double distance = lesser(point_distance(cast->ray.from, vertex), cast->ray.length);
    offer(cast, (struct impact){distance, vertex, normal, .at_vertex = true});
}

/* Whether the ray meets the edge is decided exactly, so no ray slips between two edges. */
static void cast_at_edge(struct cast *cast, struct point a, struct point b)
{
    const struct ray *ray = &cast->ray;
    double side_a = orient(ray->from, ray->to, a);
    double side_b = orient(ray->from, ray->to, b);
    if (same_side(side_a, side_b) || same_side(orient(a, b, ray->from), orient(a, b, ray->to)) ||
        !box_meets(box_of(ray->from, ray->to), box_of(a, b)))
        return;
    if (side_a == 0 && side_b == 0) {
        bool a_first = point_before(ray->from, ray->to) == point_before(a, b);
        offer_vertex(cast, a_first ? a : b, point_scale(ray->direction, -1));
        return;
    }
    struct point along = point_unit(point_sub(b, a));
    struct point normal =
        side_a > side_b ? (struct point){along.y, -along.x} : (struct point){-along.y, along.x};
    if (side_a == 0 || side_b == 0) {
        offer_vertex(cast, side_a == 0 ? a : b, normal);
        return;
    }
    /* Take the ends in a fixed order, so that two bodies that share this edge get the same hit. */
    struct point first = point_before(a, b) ? a : b;
    struct point second = point_before(a, b) ? b : a;
    double start = orient_precisely(first, second, ray->from);
    double share = start / (start - orient_precisely(first, second, ray->to));
    struct point point = point_add(ray->from, point_scale(point_sub(ray->to, ray->from), share));
    double to_vertex =
        lesser(point_magnitude(point_sub(point, a)), point_magnitude(point_sub(point, b)));
    offer(cast, (struct impact){share * ray->length, box_clamp(box_of(a, b), point), normal,
                                .at_vertex = to_vertex <=
                                             NEAR_VERTEX * (cast->scale + point_magnitude(point))});
}

static double nearer_end(const struct ray *ray, const struct point *ends)
{
    return lesser(point_dot(point_sub(ends[0], ray->from), ray->direction),
                  point_dot(point_sub(ends[1], ray->from), ray->direction));
}

/* Whether the ray stops clearly short of the line of an edge. */
static bool is_beyond(const struct cast *cast, const struct point *ends)
{
    const struct point way = point_sub(ends[1], ends[0]);
    const struct point start = point_sub(cast->ray.from, ends[0]);
    double at_start = point_cross(way, start);
    double at_stop = at_start + cast->search.limit * point_cross(way, cast->ray.direction);
    double slack = 1e-12 * point_magnitude(way) * (point_magnitude(start) + cast->search.limit);
    return lesser(at_start, at_stop) > slack || greater(at_start, at_stop) < -slack;
}

/* Bit i is for the edge that ends at vertex i. Of a convex shape's two, the front one goes first.
 */
static void cast_at_edges(struct cast *cast, const struct point *run, uint64_t edges)
{
    if (edges == 0)
        return;
    int first = __builtin_ctzll(edges);
    int last = 63 - __builtin_clzll(edges);
    int next = nearer_end(&cast->ray, run + last - 1) < nearer_end(&cast->ray, run + first - 1)
                   ? last
                   : first;
    for (; edges; next = __builtin_ctzll(edges | UINT64_C(1) << 63)) {
        edges &= ~(UINT64_C(1) << next);
        if (!is_beyond(cast, run + next - 1))
            cast_at_edge(cast, run[next - 1], run[next]);
    }
}

static void cast_at_circle(struct cast *cast, struct point centre, double radius)
{
    const struct ray *ray = &cast->ray;
    struct point offset = point_sub(centre, ray->from);
    double along = point_dot(offset, ray->direction);
    double aside = point_cross(ray->direction, offset);
    if (along <= 0 || fabs(aside) > radius)
        return;
    double back = sqrt((radius - aside) * (radius + aside));
    double distance = greater(along - back, 0);
    struct point d = ray->direction;
    struct point normal = {aside * d.y - back * d.x, -aside * d.x - back * d.y};
    offer(cast, (struct impact){distance, point_along(ray->from, d, distance), point_unit(normal),
                                false});
}

/* Rounding may put the impact just past a ray that ends on a round surface. */
static void cast_to_end(struct cast *cast, const struct point *run, double radius)
{
    struct nearest core = {.distance = INFINITY};
    edges_nearest(run, 2, 0, cast->ray.to, &core);
    if (core.distance <= radius)
        offer(cast, (struct impact){cast->ray.length, cast->ray.to,
                                    point_unit(point_sub(cast->ray.to, core.point)), false});
}

/* One edge of a capsule: its sides, and the circle at its end. */
static void cast_at_leg(struct cast *cast, const struct point *ends, double radius)
{
    if (cast->ends_near)
        cast_to_end(cast, ends, radius);
    if (point_equal(ends[0], ends[1]))
        return;
    struct point side = point_scale(point_left(point_unit(point_sub(ends[1], ends[0]))), radius);
    cast_at_circle(cast, ends[1], radius);
    cast_at_edge(cast, point_add(ends[0], side), point_add(ends[1], side));
    cast_at_edge(cast, point_sub(ends[0], side), point_sub(ends[1], side));
}

static void cast_at_run(struct run_search *search, const struct path *path, const struct point *run,
                        size_t count)
{
    struct cast *cast = CONTAINER_OF(search, struct cast, search);
    cast->at_line = path->radius == 0 && path->polygon == NO_POLYGON &&
                    (count > 2 || !point_equal(run[0], run[1]));
    if (path->radius == 0) {
        /* Most edges lie wholly to one side. */
        double last = orient(cast->ray.from, cast->ray.to, run[0]);
        uint64_t straddling = 0;
        for (size_t i = 1; i < count; i++) {
            double side = orient(cast->ray.from, cast->ray.to, run[i]);
            straddling |= (uint64_t)((lesser(last, side) <= 0) & (greater(last, side) >= 0)) << i;
            last = side;
        }
        cast_at_edges(cast, run, straddling);
        return;
    }
    cast_at_circle(cast, run[0], path->radius);
    for (size_t i = 1; i < count; i++)
        cast_at_leg(cast, run + i - 1, path->radius);
}

static double cast_gap(const struct run_search *search, struct box box)
{
    const struct ray *ray = &CONTAINER_OF(search, struct cast, search)->ray;
    return box_entry(box_grown(box, ROUNDING_SLACK * point_magnitude(ray->from)), ray->from,
                     ray->direction);
}

bool ray_hits(const struct ray *ray, struct solid solid, double limit, struct impact *impact,
              struct budget *budget)
{
    struct point from = pose_to_local(solid.pose, ray->from);
    if (shape_may_hold(solid.shape, from) && shape_holds(solid.shape, from, budget)) {
        *impact = (struct impact){.point = ray->from};
        return true;
    }
    if (ray->length == 0)
        return false;
    struct cast cast = {{.gap = cast_gap,
                         .visit = cast_at_run,
                         .limit = lesser(limit, ray->length),
                         .budget = budget},
                        .ray = ray_between(from, pose_to_local(solid.pose, ray->to))};
    cast.ray.length = ray->length;
    cast.scale = point_magnitude(ray->from) + point_magnitude(solid.pose->position);
    cast.ends_near = shape_may_hold(solid.shape, cast.ray.to);
    shape_search(solid.shape, &cast.search);
    /* Adding zero turns -0 into 0. */
    *impact =
        (struct impact){cast.best.distance, pose_to_world(solid.pose, cast.best.point),
                        point_add(pose_turn(solid.pose, cast.best.normal), (struct point){0, 0}),
                        cast.best.at_vertex};
    /* A line has no inside, so move the point just off it, to the side that the ray came from. */
    if (cast.on_line) {
        double scale = point_magnitude(impact->point) + point_magnitude(solid.pose->position) +
                       point_magnitude(solid.shape->circle.centre) + solid.shape->circle.radius +
                       point_magnitude(ray->from);
        impact->point = point_add(impact->point, point_scale(impact->normal, 0x1p-50 * scale));
    }
    return cast.hit;
}
