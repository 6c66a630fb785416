#include "geometry/core/edge.h"

#include <stdint.h>

#define SIFTED_EDGES 64

bool edge_touches_box(struct point a, struct point b, struct box box)
{
    if (!box_meets(box_of(a, b), box))
        return false;
    if (box_holds(box, a) || box_holds(box, b))
        return true;
    /* The two corners farthest from the line, one either way. */
    bool rising = (b.x > a.x) == (b.y > a.y);
    double first = orient(a, b, (struct point){box.min.x, rising ? box.max.y : box.min.y});
    double second = orient(a, b, (struct point){box.max.x, rising ? box.min.y : box.max.y});
    return !same_side(first, second);
}

bool edge_touches_edge(struct point a, struct point b, struct point c, struct point d)
{
    return box_meets(box_of(a, b), box_of(c, d)) && !same_side(orient(a, b, c), orient(a, b, d)) &&
           !same_side(orient(c, d, a), orient(c, d, b));
}

static struct nearest edge_nearest(struct point a, struct point b, struct point p)
{
    if (point_before(b, a)) {
        struct point first = b;
        b = a;
        a = first;
    }
    struct point along = point_sub(b, a);
    double past_a = point_dot(point_sub(p, a), along);
    if (past_a <= 0)
        return (struct nearest){point_distance(p, a), a};
    if (point_dot(point_sub(p, b), along) >= 0)
        return (struct nearest){point_distance(p, b), b};
    /* Level and upright edges are common, and their answers need no rounding. */
    if (along.x == 0)
        return (struct nearest){fabs(p.x - a.x), {a.x, p.y}};
    if (along.y == 0)
        return (struct nearest){fabs(p.y - a.y), {p.x, a.y}};
    double squared = point_dot(along, along);
    return (struct nearest){fabs(orient(a, b, p)) / sqrt(squared),
                            point_add(a, point_scale(along, past_a / squared))};
}

/*
 * A bit for each edge that may be the nearest and no farther than `limit`. It uses a rough
 * distance, which needs no branch and is off by far less than the margin added here.
 */
static uint64_t likely_edges(const struct point *run, size_t edges, struct point p, double limit)
{
    double squares[SIFTED_EDGES];
    double least = INFINITY;
    double scale = 0;
    for (size_t i = 0; i < edges; i++) {
        struct point along = point_sub(run[i + 1], run[i]);
        struct point offset = point_sub(p, run[i]);
        double share = clamp(point_dot(offset, along) / (point_dot(along, along) + 1e-300), 0, 1);
        struct point aside = point_sub(offset, point_scale(along, share));
        squares[i] = point_dot(aside, aside);
        least = lesser(least, squares[i]);
        scale = greater(scale, point_magnitude(offset) + point_magnitude(along));
    }
    double most = lesser(sqrt(least), limit) + 1e-12 * scale + 1e-140;
    uint64_t likely = 0;
    for (size_t i = 0; i < edges; i++)
        likely |= (uint64_t)(squares[i] <= most * most) << i;
    return likely;
}

static void measure_edges(const struct point *run, uint64_t edges, double radius, struct point p,
                          struct nearest *best)
{
    for (; edges; edges &= edges - 1) {
        size_t i = 1 + (size_t)__builtin_ctzll(edges);
        struct nearest found = edge_nearest(run[i - 1], run[i], p);
        double distance = greater(found.distance - radius, 0);
        if (distance > best->distance)
            continue;
        if (distance == 0) {
            found.point = p;
        } else if (radius > 0) {
            struct point outward = point_sub(p, found.point);
            found.point = point_add(found.point, point_scale(outward, radius / found.distance));
        }
        if (distance < best->distance || point_before(found.point, best->point))
            *best = (struct nearest){distance, found.point};
    }
}

void edges_nearest(const struct point *run, size_t count, double radius, struct point p,
                   struct nearest *best)
{
    for (size_t first = 0; first + 1 < count; first += SIFTED_EDGES) {
        size_t edges = count - 1 - first < SIFTED_EDGES ? count - 1 - first : SIFTED_EDGES;
        uint64_t likely =
            edges == 1 ? 1 : likely_edges(run + first, edges, p, best->distance + radius);
        measure_edges(run + first, likely, radius, p, best);
    }
}
