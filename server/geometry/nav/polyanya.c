#include "geometry/nav/polyanya.h"
#include "geometry/nav/landmarks.h"

/* In place of a vertex that bounds a cone: the ray that goes straight on from the root. */
#define STRAIGHT_ON UINT32_MAX
/* In place of `left`, for the nodes that are no cones. */
#define A_TURN (UINT32_MAX - 1)
#define THE_GOAL (UINT32_MAX - 2)
#define CONE_COST 3
/* The flood from the goal takes one step for this many of the search. */
#define FLOOD_PACE 4
/* A search of more steps starts again with landmarks, if there are any. */
#define SHORT_SEARCH 256
#define MOST_READY 32
#define TOO_LONG (UINT32_MAX - 1)

/* What is seen from a root through an edge, in the triangle that the edge belongs to. */
struct cone {
    uint32_t edge, root, right, left;
};

struct search {
    const struct terrain *terrain;
    const struct navmesh *mesh;
    struct path_scratch *scratch;
    struct point goal;
    uint32_t stamp;
    size_t steps;
    const struct bearings *bearings; /* May be NULL. */
    bool is_survey, turns;
    /* Cones that are no worse than the node last taken from the heap need not go through that. */
    double level;
    size_t ready_count;
    struct cone ready[MOST_READY];
};

/* Two points on the ray from a root past a vertex, in that order. */
static const struct point *ray_ends(const struct search *search, uint32_t root, uint32_t vertex,
                                    const struct point **through)
{
    const struct root *roots = search->scratch->roots;
    *through =
        vertex == STRAIGHT_ON ? &roots[root].at : &search->mesh->triangles.vertices[vertex].at;
    return vertex == STRAIGHT_ON ? &roots[roots[root].parent].at : &roots[root].at;
}

/* Above 0 if p is left of that ray. */
static inline double side_of(const struct search *search, uint32_t root, uint32_t vertex,
                             struct point p)
{
    const struct point *through;
    const struct point *from = ray_ends(search, root, vertex, &through);
    return orient(*from, *through, p);
}

/* Where that ray meets the cone's edge. It serves only the estimate, so rounding does no harm. */
static struct point ray_meets(const struct search *search, struct cone cone, uint32_t vertex)
{
    const uint32_t *starts = search->mesh->triangles.starts;
    if (vertex == starts[cone.edge] || vertex == starts[delaunay_next(cone.edge)])
        return navmesh_vertex(search->mesh, vertex);
    struct point a = navmesh_start(search->mesh, cone.edge);
    struct point b = navmesh_end(search->mesh, cone.edge);
    double from_a = fabs(side_of(search, cone.root, vertex, a));
    double from_b = fabs(side_of(search, cone.root, vertex, b));
    return from_a <= from_b ? point_along(a, point_sub(b, a), from_a / (from_a + from_b))
                            : point_along(b, point_sub(a, b), from_b / (from_a + from_b));
}

/* The least length of a path through the cone. A goal on the root's side is mirrored in the edge.
 */
static double estimate(const struct search *search, struct cone cone)
{
    const struct root *root = &search->scratch->roots[cone.root];
    struct point a = navmesh_start(search->mesh, cone.edge);
    struct point b = navmesh_end(search->mesh, cone.edge);
    struct point way = point_sub(b, a);
    struct point goal = search->goal;
    double behind =
        point_cross(point_sub(goal, point_magnitude(a) < point_magnitude(b) ? a : b), way);
    if (behind > 0)
        goal = point_along(goal, point_left(way), 2 * behind / point_dot(way, way));
    bool is_right = side_of(search, cone.root, cone.right, goal) < 0;
    bool is_left = side_of(search, cone.root, cone.left, goal) > 0;
    double least = is_right || is_left ? INFINITY : point_distance(root->at, goal);
    for (int left = 0; left < 2; left++) {
        if (left ? is_left : is_right) {
            struct point end = ray_meets(search, cone, left ? cone.left : cone.right);
            least = lesser(least, point_distance(root->at, end) + point_distance(end, goal));
        }
    }
    return root->length + least;
}

static void push_cone(struct search *search, struct cone cone)
{
    const struct root *root = &search->scratch->roots[cone.root];
    /* With landmarks, the level is mostly far above even the way by the edge's farther end. */
    double aside =
        greater(point_magnitude(point_sub(navmesh_start(search->mesh, cone.edge), root->at)),
                point_magnitude(point_sub(navmesh_end(search->mesh, cone.edge), root->at)));
    bool is_ready = search->is_survey || root->straight + 2 * aside <= search->level;
    double key = is_ready ? root->length : estimate(search, cone);
    if (key <= search->level && search->ready_count < MOST_READY)
        search->ready[search->ready_count++] = cone;
    else
        terrain_push(search->terrain,
                     (struct heap_entry){key, cone.edge, cone.root, cone.right, cone.left});
}

static void try_goal(const struct search *search, struct cone cone, uint32_t triangle)
{
    if (search->scratch->triangles[triangle].holds_goal != search->stamp ||
        side_of(search, cone.root, cone.right, search->goal) < 0 ||
        side_of(search, cone.root, cone.left, search->goal) > 0)
        return;
    const struct root *root = &search->scratch->roots[cone.root];
    terrain_push(search->terrain,
                 (struct heap_entry){.key = root->length + point_distance(root->at, search->goal),
                                     .root = cone.root,
                                     .left = THE_GOAL});
}

/* The next edge from the same vertex, to the left or the right; NO_EDGE if a wall is between. */
static uint32_t next_spoke(const struct delaunay *triangles, uint32_t spoke, bool leftward)
{
    uint32_t between = leftward ? delaunay_previous(spoke) : spoke;
    if (triangles->walls[between])
        return NO_EDGE;
    return leftward ? triangles->twins[between] : delaunay_next(triangles->twins[between]);
}

/*
 * For a path that comes from `from` to the spoke's start, through its triangle. If it can bend
 * round a wall to that side, the first triangle that the wall would shade; else NO_EDGE.
 */
static uint32_t first_shaded(const struct navmesh *mesh, struct point from, uint32_t arrival,
                             bool leftward)
{
    struct point corner = navmesh_start(mesh, arrival);
    uint32_t first = NO_EDGE;
    for (uint32_t spoke = arrival;
         (spoke = next_spoke(&mesh->triangles, spoke, leftward)) != NO_EDGE;) {
        if (spoke == arrival)
            return NO_EDGE;
        if (first == NO_EDGE) {
            double side = orient(
                from, corner,
                navmesh_start(mesh, leftward ? delaunay_previous(spoke) : delaunay_next(spoke)));
            first = (leftward ? side > 0 : side < 0) ? spoke : NO_EDGE;
        }
    }
    return first;
}

/* Whether the open ground around the spoke's start, between two walls, is over a half turn wide. */
static bool is_corner(const struct navmesh *mesh, uint32_t arrival)
{
    uint32_t last[2] = {arrival, arrival};
    for (int leftward = 0; leftward < 2; leftward++) {
        for (uint32_t next;
             (next = next_spoke(&mesh->triangles, last[leftward], leftward)) != NO_EDGE;
             last[leftward] = next) {
            if (next == arrival)
                return false;
        }
    }
    uint32_t left_wall = delaunay_previous(last[1]);
    return mesh->triangles.starts[left_wall] == delaunay_end(&mesh->triangles, last[0]) ||
           orient(navmesh_start(mesh, arrival), navmesh_end(mesh, last[0]),
                  navmesh_start(mesh, left_wall)) < 0;
}

/* The least length of the way on from a corner. */
static double rest_from(const struct search *search, uint32_t vertex)
{
    double straight = point_distance(navmesh_vertex(search->mesh, vertex), search->goal);
    return search->is_survey  ? 0
           : search->bearings ? greater(straight, bearings_bound(search->bearings, vertex))
                              : straight;
}

/* A root sees the start of this spoke, in its triangle. Only the shortest way to a corner is kept.
 */
static void try_corner(const struct search *search, uint32_t root, uint32_t spoke)
{
    const struct terrain *terrain = search->terrain;
    const struct root *from = &search->scratch->roots[root];
    struct point corner = navmesh_start(search->mesh, spoke);
    uint32_t vertex = search->mesh->triangles.starts[spoke];
    struct vertex_record *record = &search->scratch->vertices[vertex];
    double length = from->length + point_distance(from->at, corner);
    if ((record->stamp == search->stamp && record->length <= length) ||
        point_equal(from->at, corner) ||
        (terrain->has_bounds && box_depth(terrain->bounds, corner) < 0))
        return;
    if (search->is_survey) {
        if (!is_corner(search->mesh, spoke))
            return;
        if (record->stamp != search->stamp)
            terrain_list(terrain, &search->scratch->seen, vertex);
        *record = (struct vertex_record){length, search->stamp, spoke};
    }
    for (uint32_t leftward = 0; leftward < 2 && search->turns; leftward++) {
        uint32_t shaded = first_shaded(search->mesh, from->at, spoke, leftward);
        if (shaded != NO_EDGE) {
            *record = (struct vertex_record){length, search->stamp, spoke};
            terrain_push(terrain, (struct heap_entry){length + rest_from(search, vertex), shaded,
                                                      root, leftward, A_TURN});
            return;
        }
    }
}

/* Goes on through one side of a triangle. False if that is a wall. */
static bool pass(const struct search *search, struct cone *cone)
{
    if (!terrain_passes(search->terrain, cone->edge))
        return false;
    cone->edge = search->mesh->triangles.twins[cone->edge];
    return true;
}

/* A cone that goes on as just one is followed at once. */
static void expand_cone(struct search *search, struct cone cone)
{
    for (;; search->steps++) {
        uint32_t spoke = delaunay_previous(cone.edge);
        uint32_t apex = search->mesh->triangles.starts[spoke];
        double to_right =
            side_of(search, cone.root, cone.right, navmesh_vertex(search->mesh, apex));
        double to_left = side_of(search, cone.root, cone.left, navmesh_vertex(search->mesh, apex));
        struct cone right = {delaunay_next(cone.edge), cone.root, cone.right,
                             to_left < 0 ? apex : cone.left};
        struct cone left = {spoke, cone.root, to_right > 0 ? apex : cone.right, cone.left};
        try_goal(search, cone, cone.edge / 3);
        if (to_right >= 0 && to_left <= 0)
            try_corner(search, cone.root, spoke);
        bool goes_right = to_right > 0 && pass(search, &right);
        bool goes_left = to_left < 0 && pass(search, &left);
        if (goes_right && goes_left) {
            push_cone(search, right);
            push_cone(search, left);
        }
        if (goes_right == goes_left)
            return;
        cone = goes_right ? right : left;
    }
}

static uint32_t add_root(const struct search *search, struct root root)
{
    struct path_scratch *scratch = search->scratch;
    size_t count = scratch->root_count;
    obstacles_append(search->terrain->obstacles, &scratch->roots, &scratch->root_count,
                     &scratch->root_capacity, &root, sizeof root);
    return scratch->root_count > count ? (uint32_t)count : NO_ROOT;
}

/* Looks from a root in a triangle at one of its sides, or at the part that the cone leaves. */
static void look_at_side(struct search *search, struct cone cone, bool sees_start, bool sees_end)
{
    try_goal(search, cone, cone.edge / 3);
    if (sees_start)
        try_corner(search, cone.root, cone.edge);
    if (sees_end)
        try_corner(search, cone.root, delaunay_next(cone.edge));
    if (pass(search, &cone))
        push_cone(search, cone);
}

/* Makes a corner a root, and looks into all that it shades. */
static void expand_turn(struct search *search, struct heap_entry turn)
{
    const struct delaunay *triangles = &search->mesh->triangles;
    const struct root from = search->scratch->roots[turn.root];
    struct point corner = navmesh_start(search->mesh, turn.edge);
    double length = from.length + point_distance(from.at, corner);
    bool leftward = turn.right;
    if (length > search->scratch->vertices[triangles->starts[turn.edge]].length)
        return;
    uint32_t root =
        add_root(search, (struct root){corner, length,
                                       length + point_distance(corner, search->goal), turn.root});
    for (uint32_t spoke = turn.edge; spoke != NO_EDGE && root != NO_ROOT;
         spoke = next_spoke(triangles, spoke, leftward), search->steps++) {
        uint32_t side = delaunay_next(spoke);
        struct cone cone = {side, root, triangles->starts[side], delaunay_end(triangles, side)};
        uint32_t *near = leftward ? &cone.right : &cone.left;
        if (spoke == turn.edge && orient(from.at, corner, navmesh_vertex(search->mesh, *near)) != 0)
            *near = STRAIGHT_ON;
        look_at_side(search, cone, cone.right != STRAIGHT_ON, cone.left != STRAIGHT_ON);
    }
}

static void look_from_start(struct search *search, struct point start,
                            const struct index_list *holders)
{
    const struct delaunay *triangles = &search->mesh->triangles;
    struct path_scratch *scratch = search->scratch;
    scratch->heap_count = scratch->root_count = scratch->flood.count = 0;
    for (size_t i = 0; i < scratch->goals.count && !search->is_survey; i++) {
        scratch->triangles[scratch->goals.each[i]].holds_goal = search->stamp;
        terrain_list(search->terrain, &scratch->flood, scratch->goals.each[i]);
    }
    if (add_root(search, (struct root){start, 0, point_distance(start, search->goal), NO_ROOT}) ==
        NO_ROOT)
        return;
    for (size_t i = 0; i < holders->count; i++) {
        uint32_t triangle = holders->each[i];
        scratch->triangles[triangle].holds_start = search->stamp;
        for (uint32_t side = 3 * triangle; side < 3 * triangle + 3; side++) {
            if (orient(navmesh_start(search->mesh, side), navmesh_end(search->mesh, side), start) >
                0)
                look_at_side(
                    search,
                    (struct cone){side, 0, triangles->starts[side], delaunay_end(triangles, side)},
                    true, true);
        }
    }
}

/* False if the budget has run out. */
static bool expand(struct search *search, struct heap_entry next)
{
    size_t steps = search->steps++;
    search->level = next.key;
    if (next.left == A_TURN)
        expand_turn(search, next);
    else
        expand_cone(search, (struct cone){next.edge, next.root, next.right, next.left});
    for (; search->ready_count > 0; search->steps++)
        expand_cone(search, search->ready[--search->ready_count]);
    return budget_spend(search->terrain->obstacles->budget,
                        CONE_COST * (4 + search->steps - steps));
}

static struct search search_of(const struct terrain *terrain)
{
    return (struct search){.terrain = terrain,
                           .mesh = terrain->mesh,
                           .scratch = terrain->scratch,
                           .stamp = terrain_stamp(terrain),
                           .turns = true,
                           .level = -1};
}

bool polyanya_survey(const struct terrain *terrain, struct point from,
                     const struct index_list *holders, bool turns)
{
    struct search search = search_of(terrain);
    search.is_survey = true;
    search.turns = turns;
    terrain->scratch->seen.count = 0;
    look_from_start(&search, from, holders);
    while (terrain->scratch->heap_count > 0 && !terrain->obstacles->out_of_memory &&
           expand(&search, terrain_pop(terrain)))
        continue;
    return !obstacles_failed(terrain->obstacles);
}

/*
 * The root from which the goal is seen, NO_ROOT, or TOO_LONG. A flood from the goal runs alongside,
 * so a goal in a small closed room does not cost a search of all the rest.
 */
static uint32_t search_with(const struct terrain *terrain, struct point start, struct point goal,
                            const struct bearings *bearings, size_t most_steps)
{
    struct path_scratch *scratch = terrain->scratch;
    struct search search = search_of(terrain);
    bool is_connected = false;
    size_t flooded = 0;
    search.goal = goal;
    search.bearings = bearings;
    look_from_start(&search, start, &scratch->starts);
    while (scratch->heap_count > 0 && !terrain->obstacles->out_of_memory) {
        struct heap_entry next = terrain_pop(terrain);
        if (next.left == THE_GOAL)
            return next.root;
        if (search.steps > most_steps)
            return TOO_LONG;
        if (!expand(&search, next))
            break;
        for (; !is_connected && flooded < search.steps / (bearings ? 4 * FLOOD_PACE : FLOOD_PACE);
             flooded++) {
            if (scratch->flood.count == 0)
                return NO_ROOT;
            is_connected = scratch->triangles[terrain_flood(terrain)].holds_start == search.stamp;
        }
    }
    return NO_ROOT;
}

uint32_t polyanya_search(const struct terrain *terrain, struct point start, struct place goal)
{
    struct bearings bearings;
    terrain_holders(terrain, goal, &terrain->scratch->goals);
    uint32_t last = search_with(terrain, start, goal.at, NULL,
                                landmarks_exist(terrain) ? SHORT_SEARCH : SIZE_MAX);
    if (last != TOO_LONG)
        return last;
    bool has_bearings = landmarks_take_bearings(terrain, goal.at, &bearings);
    return search_with(terrain, start, goal.at, has_bearings ? &bearings : NULL, SIZE_MAX);
}
