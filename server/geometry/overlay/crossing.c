#include "geometry/overlay/crossing.h"

static void order_ends(const struct point *edge, struct point *ends)
{
    bool forward = point_before(edge[0], edge[1]);
    ends[0] = edge[!forward];
    ends[1] = edge[forward];
}

struct point crossing_point(const struct point *first, const struct point *second, double tolerance)
{
    struct point ends[4];
    order_ends(first, ends);
    order_ends(second, ends + 2);
    /* Along the shorter one, which rounds less. */
    double excess = point_distance(ends[0], ends[1]) - point_distance(ends[2], ends[3]);
    size_t differing = point_equal(ends[0], ends[2]);
    if (excess > 0 || (excess == 0 && point_before(ends[2 + differing], ends[differing]))) {
        order_ends(second, ends);
        order_ends(first, ends + 2);
    }
    double sides[4];
    for (size_t i = 0; i < 4; i++) {
        const struct point *other = i < 2 ? ends + 2 : ends;
        sides[i] = orient_precisely(other[0], other[1], ends[i]);
        if (sides[i] == 0)
            return ends[i];
    }
    size_t near = fabs(sides[1]) < fabs(sides[0]);
    double share = sides[near] / (sides[near] - sides[!near]);
    struct point p = point_add(ends[near], point_scale(point_sub(ends[!near], ends[near]), share));
    p = box_clamp(box_intersection(box_of(ends[0], ends[1]), box_of(ends[2], ends[3])), p);
    struct nearest best = {tolerance, p};
    for (size_t i = 0; i < 4; i++) {
        if (point_distance(ends[i], p) < best.distance)
            best = (struct nearest){point_distance(ends[i], p), ends[i]};
    }
    return best.point;
}
