/*
 * Crossing tests with no special cases, by symbolic perturbation. One operand is taken as moved by
 * `shift` × (ε, ε²), where ε is infinitely small and `shift` is 1 or -1, so that no vertex ever
 * lies exactly on an edge.
 */
#ifndef GEOMETRY_OVERLAY_CROSSING_H
#define GEOMETRY_OVERLAY_CROSSING_H

#include "geometry/core/edge.h"

/* Whether p, shifted, is left of a→b. */
static inline bool shifted_left(struct point a, struct point b, struct point p, int shift)
{
    double side = orient(a, b, p);
    if (side == 0)
        side = shift * (a.y != b.y ? a.y - b.y : b.x - a.x);
    return side > 0;
}

/* Whether a ray from p, shifted, towards +x crosses the edge. */
static inline bool shifted_ray_crosses(struct point a, struct point b, struct point p, int shift)
{
    bool straddles = shift > 0 ? (a.y > p.y) != (b.y > p.y) : (a.y >= p.y) != (b.y >= p.y);
    return straddles && shifted_left(a, b, p, shift) == (b.y > a.y);
}

/* Whether the second edge, shifted, crosses the first. */
static inline bool shifted_edges_cross(const struct point *first, const struct point *second,
                                       int shift)
{
    return shifted_left(first[0], first[1], second[0], shift) !=
               shifted_left(first[0], first[1], second[1], shift) &&
           shifted_left(second[0], second[1], first[0], -shift) !=
               shifted_left(second[0], second[1], first[1], -shift);
}

/*
 * The point where two edges cross, the same whatever their order and direction. If an end of either
 * is within the tolerance of that point, it is that end.
 */
struct point crossing_point(const struct point *first, const struct point *second,
                            double tolerance);

#endif
