#include "geometry/nav/offset.h"

#include "base/mem.h"
#include "geometry/core/edge_tree.h"

/* Snapping may have moved a wall by this many tolerances. */
#define MOST_DRIFT 64
#define STRAIGHT 1e-9

/* One path of a shape, with no vertex twice in a row. It goes round: a line goes there and back. */
struct loop {
    struct navmesh *mesh;
    struct solid solid;
    struct point *points;
    size_t count, capacity;
    double radius, tolerance;
};

static double tolerance_of(struct solid solid, const struct path *path, double radius)
{
    struct box box =
        shape_run_bounds(shape_vertices(solid.shape) + path->first, path->count, radius);
    return SNAP_TOLERANCE * (greater(point_magnitude(box.min), point_magnitude(box.max)) +
                             point_magnitude(solid.pose->position));
}

static void add_wall(const struct loop *loop, struct point a, struct point b)
{
    navmesh_add_wall(loop->mesh, pose_to_world(loop->solid.pose, a),
                     pose_to_world(loop->solid.pose, b), loop->tolerance);
}

struct meeting_count {
    struct run_search search;
    struct point a, b;
    size_t count;
};

static double gap_to_edge(const struct run_search *search, struct box box)
{
    const struct meeting_count *meetings = CONTAINER_OF(search, struct meeting_count, search);
    return box_meets(box, box_of(meetings->a, meetings->b)) ? 0 : INFINITY;
}

static void count_meetings(struct run_search *search, const struct path *path,
                           const struct point *run, size_t count)
{
    struct meeting_count *meetings = CONTAINER_OF(search, struct meeting_count, search);
    (void)path;
    for (size_t i = 1; i < count; i++)
        meetings->count += !point_equal(run[i - 1], run[i]) &&
                           edge_touches_edge(run[i - 1], run[i], meetings->a, meetings->b);
    search->limit = meetings->count > 3 ? -1 : 0;
}

/* Whether an edge of a ring meets only itself and its two neighbours. */
static bool is_plain(const struct loop *loop, struct point a, struct point b)
{
    struct meeting_count meetings = {
        {.gap = gap_to_edge, .visit = count_meetings, .limit = 0, .budget = loop->mesh->budget},
        a,
        b,
        0};
    shape_search(loop->solid.shape, &meetings.search);
    return meetings.count == 3;
}

/* The corners of the wall where the left side of one edge goes over into that of the next. */
struct join {
    struct point corners[CIRCLE_CORNERS / 2 + 1];
    size_t count;
    bool is_convex; /* Otherwise the two corners are the edges' ends, and are not joined. */
};

static struct join join_at(struct point before, struct point at, struct point after, double radius)
{
    struct point in = point_left(point_unit(point_sub(at, before)));
    struct point out = point_left(point_unit(point_sub(after, at)));
    /* The turn to the right. Going straight back counts as one. */
    double turn = orient(before, at, after) > 0 ? -1 : 1;
    turn *= atan2(fabs(point_cross(in, out)), point_dot(in, out));
    if (turn < -STRAIGHT)
        return (struct join){{point_along(at, in, radius), point_along(at, out, radius)}, 2, false};
    struct join join = {.count =
                            (size_t)greater(ceil(turn * CIRCLE_CORNERS / (2 * M_PI) - STRAIGHT), 1),
                        .is_convex = true};
    double step = turn / (double)join.count;
    for (size_t i = 0; i < join.count; i++) {
        const struct pose pose = pose_of(at, -step * ((double)i + 0.5));
        join.corners[i] = pose_to_world(&pose, point_scale(in, radius / cos(step / 2)));
    }
    return join;
}

/* The loop's points, forwards or backwards. The index may be past the end. */
static struct point point_at(const struct loop *loop, size_t index, bool backwards)
{
    return loop->points[backwards ? loop->count - 1 - index % loop->count : index % loop->count];
}

/* Offsets the left side, but not where that is known to be the inside of the polygon. */
static void offset_side(const struct loop *loop, bool is_ring, bool backwards)
{
    bool was_plain = false;
    bool is_inside = false;
    struct join start =
        join_at(point_at(loop, loop->count - 1, backwards), point_at(loop, 0, backwards),
                point_at(loop, 1, backwards), loop->radius);
    for (size_t i = 0; i < loop->count && !loop->mesh->failed; i++) {
        struct point a = point_at(loop, i, backwards);
        struct point b = point_at(loop, i + 1, backwards);
        struct join end = join_at(a, b, point_at(loop, i + 2, backwards), loop->radius);
        bool plain = is_ring && loop->count > 2 && is_plain(loop, a, b) &&
                     orient(a, b, point_at(loop, i + 2, backwards)) != 0 &&
                     orient(point_at(loop, i + loop->count - 1, backwards), a, b) != 0;
        struct point beside = point_along(point_scale(point_add(a, b), 0.5),
                                          point_left(point_unit(point_sub(b, a))), loop->tolerance);
        is_inside =
            plain &&
            (was_plain ? is_inside : shape_holds(loop->solid.shape, beside, loop->mesh->budget));
        was_plain = plain;
        if (!is_inside)
            add_wall(loop, start.corners[start.count - 1], end.corners[0]);
        for (size_t k = 1; k < end.count && end.is_convex && !is_inside; k++)
            add_wall(loop, end.corners[k - 1], end.corners[k]);
        start = end;
    }
}

static void add_circle(const struct loop *loop)
{
    struct point first = {0, 0};
    struct point last = first;
    for (int i = 0; i < CIRCLE_CORNERS; i++) {
        const struct pose pose = pose_of(loop->points[0], M_PI * (2 * i + 1) / CIRCLE_CORNERS);
        struct point corner =
            pose_to_world(&pose, (struct point){loop->radius / cos(M_PI / CIRCLE_CORNERS), 0});
        if (i > 0)
            add_wall(loop, last, corner);
        first = i == 0 ? corner : first;
        last = corner;
    }
    add_wall(loop, last, first);
}

static bool gather(struct loop *loop, const struct path *path)
{
    const struct point *run = shape_vertices(loop->solid.shape) + path->first;
    size_t count = path->polygon == NO_POLYGON ? 2 * (size_t)path->count - 1 : path->count;
    loop->count = 0;
    if (!mem_reserve(&loop->points, &loop->capacity, count, sizeof *loop->points) || !loop->points)
        return false;
    for (size_t i = 0; i < count; i++) {
        struct point p = run[i < path->count ? i : count - 1 - i];
        if (i == 0 || !point_equal(p, loop->points[loop->count - 1]))
            loop->points[loop->count++] = p;
    }
    loop->count -= loop->count > 1;
    return true;
}

void offset_add_walls(struct navmesh *mesh, struct solid solid, double radius)
{
    struct loop loop = {.mesh = mesh, .solid = solid};
    for (uint32_t i = 0; i < solid.shape->path_count && !mesh->failed; i++) {
        const struct path *path = &solid.shape->paths[i];
        const struct point *run = shape_vertices(solid.shape) + path->first;
        bool is_ring = path->polygon != NO_POLYGON;
        loop.radius = radius + path->radius;
        loop.tolerance = tolerance_of(solid, path, loop.radius);
        if (loop.radius == 0) {
            for (uint32_t k = 1; k < path->count; k++) {
                if (!point_equal(run[k - 1], run[k]))
                    add_wall(&loop, run[k - 1], run[k]);
            }
        } else if (!gather(&loop, path)) {
            mesh->failed = true;
        } else if (loop.count <= 1) {
            add_circle(&loop);
        } else {
            offset_side(&loop, is_ring, false);
            if (is_ring)
                offset_side(&loop, is_ring, true);
        }
    }
    mem_free(loop.points);
}

size_t offset_least_vertices(const struct shape *shape, double radius)
{
    size_t count = 0;
    for (uint32_t i = 0; i < shape->path_count; i++) {
        const struct path *path = &shape->paths[i];
        count += radius + path->radius > 0 && path->count < CIRCLE_CORNERS ? CIRCLE_CORNERS
                                                                           : path->count - 1;
    }
    return count;
}

struct box offset_bounds(struct solid solid, double radius, struct budget *budget)
{
    struct box box = shape_bounds(solid.shape, solid.pose, budget);
    double roundest = 0;
    for (uint32_t i = 0; i < solid.shape->path_count; i++)
        roundest = greater(roundest, solid.shape->paths[i].radius);
    double scale = point_magnitude(box.min) + point_magnitude(box.max) +
                   point_magnitude(solid.pose->position) + radius;
    return box_grown(box, CORNER_REACH * (radius + roundest) - roundest +
                              MOST_DRIFT * SNAP_TOLERANCE * scale);
}

struct hold_test {
    struct swath swath; /* For the broad phase. */
    double radius;
    struct budget *budget;
    /* For one obstacle. */
    struct run_search search;
    struct point local;
    double slack;
};

static double gap_to_point(const struct run_search *search, struct box box)
{
    const struct hold_test *test = CONTAINER_OF(search, struct hold_test, search);
    /* The box is around a round part's own radius, so that is at most half its size. */
    double roundest = lesser(box.max.x - box.min.x, box.max.y - box.min.y) / 2;
    return box_distance(box, test->local) <=
                   CORNER_REACH * (test->radius + roundest) - roundest + test->slack
               ? 0
               : INFINITY;
}

static void test_run(struct run_search *search, const struct path *path, const struct point *run,
                     size_t count)
{
    const struct hold_test *test = CONTAINER_OF(search, struct hold_test, search);
    double radius = test->radius + path->radius;
    struct nearest nearest = {.distance = INFINITY};
    edges_nearest(run, count, 0, test->local, &nearest);
    bool holds = nearest.distance <= radius + test->slack;
    for (size_t i = 0; i < count && !holds; i++)
        holds = point_distance(run[i], test->local) <= CORNER_REACH * radius + test->slack;
    search->limit = holds ? -1 : 0;
}

static void test_obstacle(void *context, const struct obstacle *obstacle)
{
    struct hold_test *test = context;
    const struct shape *shape = obstacle->solid.shape;
    test->local = pose_to_local(obstacle->solid.pose, test->swath.from);
    test->slack =
        MOST_DRIFT * SNAP_TOLERANCE *
        (point_magnitude(shape->circle.centre) + 2 * (shape->circle.radius + test->radius) +
         point_magnitude(obstacle->solid.pose->position));
    test->search = (struct run_search){
        .gap = gap_to_point, .visit = test_run, .limit = 0, .budget = test->budget};
    shape_search(shape, &test->search);
    if (test->search.limit < 0 || obstacle_holds(obstacle, test->swath.from, test->budget))
        test->swath.length = -1;
}

bool offset_may_hold(struct obstacles *obstacles, double radius, struct point p)
{
    double slack = 16 * MOST_DRIFT * SNAP_TOLERANCE * (point_magnitude(p) + radius);
    struct hold_test test = {.swath = swath_around(p, CORNER_REACH * radius + slack),
                             .radius = radius,
                             .budget = obstacles->budget};
    test.swath.swell = CORNER_REACH - 1;
    obstacles->search(obstacles, &test.swath, test_obstacle, &test);
    return test.swath.length < 0;
}
