#include "geometry/voronoi/constrain.h"

#include "base/mem.h"

/* The edges that cross the wanted one. They are named by their ends, as flips renumber edges. */
struct obstacles {
    struct obstacle {
        uint32_t ends[2];
    } * each;
    size_t count, capacity;
};

static double side_of(const struct delaunay *mesh, uint32_t from, uint32_t to, uint32_t vertex)
{
    return orient(mesh->vertices[from].at, mesh->vertices[to].at, mesh->vertices[vertex].at);
}

static struct obstacle obstacle_at(const struct delaunay *mesh, uint32_t edge)
{
    return (struct obstacle){{mesh->starts[edge], delaunay_end(mesh, edge)}};
}

/* Returns the first vertex on the way, which may be `to`; or `from` if memory ran out. */
static uint32_t find_obstacles(const struct delaunay *mesh, uint32_t from, uint32_t to,
                               struct obstacles *obstacles)
{
    uint32_t edge = mesh->spokes[from];
    while (side_of(mesh, from, to, delaunay_end(mesh, edge)) > 0 ||
           side_of(mesh, from, to, mesh->starts[delaunay_previous(edge)]) <= 0)
        edge = delaunay_turn(mesh, edge);
    obstacles->count = 0;
    if (side_of(mesh, from, to, delaunay_end(mesh, edge)) == 0)
        return delaunay_end(mesh, edge);
    for (edge = delaunay_next(edge);;) {
        if (!mem_reserve(&obstacles->each, &obstacles->capacity, obstacles->count + 1,
                         sizeof *obstacles->each))
            return from;
        obstacles->each[obstacles->count++] = obstacle_at(mesh, edge);
        edge = delaunay_previous(mesh->twins[edge]);
        double side = side_of(mesh, from, to, mesh->starts[edge]);
        if (side == 0)
            return mesh->starts[edge];
        edge = side > 0 ? delaunay_previous(edge) : edge;
    }
}

uint32_t delaunay_find_edge(const struct delaunay *mesh, uint32_t a, uint32_t b,
                            struct budget *budget)
{
    /* Round the lower vertex, which is no guard. */
    uint32_t first = mesh->spokes[a < b ? a : b];
    uint32_t edge = first;
    while (delaunay_end(mesh, edge) != (a < b ? b : a)) {
        edge = delaunay_turn(mesh, edge);
        budget_spend(budget, 1);
        if (edge == first)
            return NO_EDGE;
    }
    return edge;
}

/* One pass. Some obstacle can always be flipped, though its new diagonal may be one too. */
static void flip_obstacles(struct delaunay *mesh, uint32_t from, uint32_t to,
                           struct obstacles *obstacles, struct budget *budget)
{
    size_t kept = 0;
    for (size_t i = 0; i < obstacles->count; i++) {
        struct obstacle old = obstacles->each[i];
        uint32_t edge = delaunay_find_edge(mesh, old.ends[0], old.ends[1], budget);
        uint32_t left = mesh->starts[delaunay_previous(edge)];
        uint32_t right = mesh->starts[delaunay_previous(mesh->twins[edge])];
        if (!same_side(side_of(mesh, left, right, old.ends[0]),
                       -side_of(mesh, left, right, old.ends[1]))) {
            obstacles->each[kept++] = old;
            continue;
        }
        delaunay_flip(mesh, edge);
        if (same_side(side_of(mesh, from, to, left), -side_of(mesh, from, to, right)))
            obstacles->each[kept++] = (struct obstacle){{left, right}};
    }
    obstacles->count = kept;
}

bool delaunay_constrain(struct delaunay *mesh, uint32_t from, uint32_t to, struct budget *budget)
{
    struct obstacles obstacles = {0};
    while (from != to && budget_spend(budget, 16)) {
        uint32_t next = find_obstacles(mesh, from, to, &obstacles);
        if (next == from)
            break;
        while (obstacles.count > 0 && budget_spend(budget, 16 * obstacles.count))
            flip_obstacles(mesh, from, next, &obstacles, budget);
        from = next;
    }
    mem_free(obstacles.each);
    return from == to && !budget_exhausted(budget);
}
