/*
 * Hertel-Mehlhorn convex decomposition: builds a constrained Delaunay triangulation, then merges
 * triangles, the thinnest first, wherever the result stays convex.
 */
#include "geometry/voronoi/convex.h"

#include <stdlib.h>
#include <string.h>

#include "base/mem.h"
#include "geometry/voronoi/constrain.h"

#define SMALL_RING 16

struct side {
    uint32_t next, previous; /* Around its piece. `next` is NO_EDGE if it is in none. */
    /*
     * Union-find, on a triangle's first edge: the leader of its piece, and the piece's vertex
     * count.
     */
    uint32_t leader, size;
    bool wall; /* It is an edge of the shape. */
};

struct diagonal {
    double width; /* Of the thinner of its two triangles. */
    uint32_t edge;
};

struct splitter {
    const struct shape *shape;
    struct budget *budget;
    struct delaunay mesh;
    struct side *sides;
    bool leaks;
};

static bool is_small_and_convex(const struct shape *shape, size_t most_vertices)
{
    const struct point *run = shape_vertices(shape);
    size_t count = shape->vertex_count - 1;
    bool convex = shape->path_count == 1 && count <= most_vertices && count <= SMALL_RING;
    for (size_t i = 0; convex && i < count; i++)
        convex = orient(run[i], run[i + 1], run[(i + 2) % count]) >= 0;
    return convex;
}

static bool put_up_wall(struct splitter *splitter, uint32_t from, uint32_t to)
{
    return delaunay_constrain(&splitter->mesh, from, to, splitter->budget);
}

static bool mark_wall(struct splitter *splitter, uint32_t from, uint32_t to)
{
    uint32_t edge = delaunay_find_edge(&splitter->mesh, from, to, splitter->budget);
    if (edge != NO_EDGE)
        splitter->sides[edge].wall = splitter->sides[splitter->mesh.twins[edge]].wall = true;
    splitter->leaks |= edge == NO_EDGE;
    return true;
}

static bool follow_rings(struct splitter *splitter,
                         bool (*visit)(struct splitter *, uint32_t, uint32_t))
{
    const struct shape *shape = splitter->shape;
    const struct delaunay *mesh = &splitter->mesh;
    uint32_t *vertices = mem_zeroed(mesh->count, sizeof *vertices);
    bool sound = vertices != NULL;
    for (uint32_t i = 0; sound && i < mesh->count; i++)
        vertices[mesh->vertices[i].origin] = mesh->vertices[i].first;
    for (uint32_t i = 0; i < shape->path_count; i++) {
        const struct path *path = &shape->paths[i];
        for (uint32_t k = path->first; sound && k + 1 < path->first + path->count; k++)
            sound = visit(splitter, vertices[k], vertices[k + 1]);
    }
    mem_free(vertices);
    return sound;
}

static bool holds_triangle(const struct splitter *splitter, uint32_t first)
{
    const struct delaunay *mesh = &splitter->mesh;
    struct point sum = {0, 0};
    for (uint32_t edge = first; edge < first + 3; edge++) {
        if (mesh->starts[edge] >= mesh->count)
            return false;
        sum = point_add(sum, delaunay_point(mesh, edge));
    }
    return shape_holds(splitter->shape, point_scale(sum, 1 / (3 * mesh->scale)), splitter->budget);
}

static void place_triangle(struct splitter *splitter, uint32_t first, bool inside)
{
    for (uint32_t edge = first; edge < first + 3; edge++)
        splitter->sides[edge] =
            (struct side){inside ? delaunay_next(edge) : NO_EDGE, delaunay_previous(edge), first, 3,
                          splitter->sides[edge].wall};
}

/*
 * Flood-fills from a guard, which is outside; crossing a wall switches between outside and inside.
 * If rounding has lost a wall, each triangle is tested against the shape instead.
 */
static bool find_inside(struct splitter *splitter)
{
    const struct delaunay *mesh = &splitter->mesh;
    const struct side *sides = splitter->sides;
    uint32_t *queue = mem_resize(NULL, mesh->edge_count / 3, sizeof *queue);
    if (!queue)
        return false;
    queue[0] = mesh->spokes[mesh->count] / 3 * 3;
    place_triangle(splitter, queue[0], false);
    for (size_t done = 0, count = 1; done < 3 * count; done++) {
        uint32_t edge = queue[done / 3] + (uint32_t)(done % 3);
        uint32_t twin = mesh->twins[edge];
        if (twin == NO_EDGE || sides[twin].size > 0)
            continue;
        queue[count++] = twin / 3 * 3;
        place_triangle(splitter, twin / 3 * 3,
                       splitter->leaks ? holds_triangle(splitter, twin / 3 * 3)
                                       : (sides[edge].next != NO_EDGE) != sides[edge].wall);
    }
    mem_free(queue);
    return true;
}

static bool is_diagonal(const struct splitter *splitter, uint32_t edge)
{
    uint32_t twin = splitter->mesh.twins[edge];
    return twin < edge && splitter->sides[edge].next != NO_EDGE &&
           splitter->sides[twin].next != NO_EDGE;
}

/* Lawson's flips. After a flip, only the four edges around it need checking again. */
static bool restore_delaunay(struct splitter *splitter)
{
    struct delaunay *mesh = &splitter->mesh;
    uint32_t *doubts = NULL;
    size_t count = 0;
    size_t capacity = 0;
    bool sound = true;
    for (uint32_t next = 0; sound && (count > 0 || next < mesh->edge_count);) {
        uint32_t edge = count > 0 ? doubts[--count] : next++;
        uint32_t twin = mesh->twins[edge];
        sound = budget_spend(splitter->budget, 8) &&
                mem_reserve(&doubts, &capacity, count + 4, sizeof *doubts);
        if (!sound || twin == NO_EDGE || !is_diagonal(splitter, edge > twin ? edge : twin) ||
            !delaunay_should_flip(mesh, edge))
            continue;
        delaunay_flip(mesh, edge);
        memcpy(doubts + count, (uint32_t[]){edge, twin, delaunay_next(edge), delaunay_next(twin)},
               4 * sizeof *doubts);
        count += 4;
    }
    mem_free(doubts);
    return sound;
}

static struct side *piece_of(struct side *sides, uint32_t edge)
{
    uint32_t first = edge - edge % 3;
    while (sides[first].leader != first)
        first = sides[first].leader = sides[sides[first].leader].leader;
    return &sides[first];
}

static void try_to_merge(struct splitter *splitter, uint32_t edge, size_t most_vertices)
{
    const struct delaunay *mesh = &splitter->mesh;
    struct side *sides = splitter->sides;
    const uint32_t halves[2] = {edge, mesh->twins[edge]};
    struct side *ours = piece_of(sides, halves[0]);
    struct side *theirs = piece_of(sides, halves[1]);
    if (ours == theirs || ours->size + theirs->size - 2 > most_vertices)
        return;
    for (int i = 0; i < 2; i++) {
        if (orient(delaunay_point(mesh, sides[halves[i]].previous), delaunay_point(mesh, halves[i]),
                   delaunay_point(mesh, delaunay_next(sides[halves[!i]].next))) < 0)
            return;
    }
    for (int i = 0; i < 2; i++) {
        sides[sides[halves[i]].previous].next = sides[halves[!i]].next;
        sides[sides[halves[!i]].next].previous = sides[halves[i]].previous;
    }
    sides[halves[0]].next = sides[halves[1]].next = NO_EDGE;
    ours->size += theirs->size - 2;
    theirs->leader = ours->leader;
}

static int compare_diagonals(const void *first, const void *second)
{
    const struct diagonal *a = first;
    const struct diagonal *b = second;
    return a->width != b->width ? (a->width > b->width) - (a->width < b->width)
                                : (a->edge > b->edge) - (a->edge < b->edge);
}

static double width_at(const struct delaunay *mesh, uint32_t edge)
{
    struct point a = delaunay_point(mesh, edge);
    struct point b = delaunay_point(mesh, delaunay_next(edge));
    struct point c = delaunay_point(mesh, delaunay_previous(edge));
    return orient(a, b, c) /
           greater(point_distance(a, b), greater(point_distance(b, c), point_distance(c, a)));
}

static bool merge_triangles(struct splitter *splitter, size_t most_vertices)
{
    const struct delaunay *mesh = &splitter->mesh;
    struct diagonal *diagonals = mem_resize(NULL, mesh->edge_count / 2, sizeof *diagonals);
    size_t count = 0;
    if (!diagonals)
        return false;
    for (uint32_t edge = 0; edge < mesh->edge_count; edge++) {
        if (is_diagonal(splitter, edge))
            diagonals[count++] = (struct diagonal){
                lesser(width_at(mesh, edge), width_at(mesh, mesh->twins[edge])), edge};
    }
    qsort(diagonals, count, sizeof *diagonals, compare_diagonals);
    for (size_t i = 0; i < count; i++)
        try_to_merge(splitter, diagonals[i].edge, most_vertices);
    mem_free(diagonals);
    return budget_spend(splitter->budget, 32 * count);
}

static bool visit_pieces(struct splitter *splitter, piece_visitor *visit, void *context)
{
    const struct delaunay *mesh = &splitter->mesh;
    struct point *ring = mem_resize(NULL, mesh->count, sizeof *ring);
    bool going = ring != NULL;
    for (uint32_t first = 0; going && first < mesh->edge_count; first++) {
        size_t count = 0;
        for (uint32_t edge = first, next; (next = splitter->sides[edge].next) != NO_EDGE;
             edge = next) {
            ring[count++] = point_scale(delaunay_point(mesh, edge), 1 / mesh->scale);
            splitter->sides[edge].next = NO_EDGE;
        }
        going = count == 0 || visit(context, ring, count);
    }
    mem_free(ring);
    return going;
}

bool convex_split(const struct shape *shape, size_t most_vertices, piece_visitor *visit,
                  void *context, struct budget *budget)
{
    const struct point *points = shape_vertices(shape);
    if (is_small_and_convex(shape, most_vertices)) {
        struct point ring[SMALL_RING];
        memcpy(ring, points, (shape->vertex_count - 1) * sizeof *ring);
        return visit(context, ring, shape->vertex_count - 1);
    }
    struct splitter splitter = {shape, .budget = budget};
    if (delaunay_build(&splitter.mesh, points, shape->vertex_count,
                       shape_run_bounds(points, shape->vertex_count, 0), budget) &&
        follow_rings(&splitter, put_up_wall))
        splitter.sides = mem_zeroed(splitter.mesh.edge_count, sizeof *splitter.sides);
    bool done = splitter.sides && follow_rings(&splitter, mark_wall) && find_inside(&splitter) &&
                restore_delaunay(&splitter) && merge_triangles(&splitter, most_vertices) &&
                visit_pieces(&splitter, visit, context);
    mem_free(splitter.sides);
    delaunay_free(&splitter.mesh);
    return done;
}
