#include "geometry/nav/path.h"

#include "geometry/nav/landmarks.h"
#include "geometry/nav/polyanya.h"

/* A search that takes more budget units than this counts towards landmarks. */
#define LONG_SEARCH_WORK 4096

/* A point is left out if it is as good as the last one, and replaces that if it only goes on
 * straight. */
static void add_point(const struct terrain *terrain, struct point p)
{
    struct path_scratch *scratch = terrain->scratch;
    size_t count = scratch->point_count;
    if (count > 0) {
        struct point last = scratch->points[count - 1];
        bool is_same =
            point_distance(last, p) <= 64 * SNAP_TOLERANCE * (point_magnitude(p) + terrain->radius);
        if (is_same && count == 1)
            return;
        scratch->point_count -=
            count > 1 && (is_same || (orient(scratch->points[count - 2], last, p) == 0 &&
                                      point_dot(point_sub(last, scratch->points[count - 2]),
                                                point_sub(p, last)) > 0));
    }
    obstacles_append(terrain->obstacles, &scratch->points, &scratch->point_count,
                     &scratch->point_capacity, &p, sizeof p);
}

/* Turns the chain of roots round, to add them from the start on. */
static void add_roots(const struct terrain *terrain, uint32_t last)
{
    struct root *roots = terrain->scratch->roots;
    uint32_t next = NO_ROOT;
    while (last != NO_ROOT) {
        uint32_t parent = roots[last].parent;
        roots[last].parent = next;
        next = last;
        last = parent;
    }
    for (; next != NO_ROOT; next = roots[next].parent)
        add_point(terrain, roots[next].at);
}

/*
 * A goal may be free and yet not on open ground: beside a rounded corner, or in a very tight gap.
 * But a point that has come up to a thin wall must not go on from its other side.
 */
static bool gets_to(const struct terrain *terrain, struct point end, struct point to,
                    bool is_cut_off)
{
    if (terrain->has_bounds && !box_holds(terrain->bounds, to))
        return false;
    return point_distance(end, to) <=
               64 * SNAP_TOLERANCE * (point_magnitude(to) + terrain->radius) ||
           ((!is_cut_off || terrain->radius > 0) && terrain_is_straight_way(terrain, to, end));
}

bool path_find(const struct terrain *terrain, struct point from, struct point to)
{
    struct path_scratch *scratch = terrain->scratch;
    struct place start;
    struct place goal = {from, 0};
    bool is_cut_off = false;
    if (!terrain_prepare(terrain))
        return false;
    uint64_t spent = terrain->obstacles->budget->spent;
    scratch->point_count = 0;
    add_point(terrain, from);
    if (terrain_nearest_open(terrain, from, true, &start)) {
        terrain_holders(terrain, start, &scratch->starts);
        uint32_t last = terrain_nearest_open(terrain, to, false, &goal)
                            ? polyanya_search(terrain, start.at, goal)
                            : NO_ROOT;
        is_cut_off = last == NO_ROOT;
        if (is_cut_off && !obstacles_failed(terrain->obstacles)) {
            goal = terrain_nearest_reachable(terrain, start, to);
            last = polyanya_search(terrain, start.at, goal);
        }
        goal = last == NO_ROOT ? start : goal;
        add_roots(terrain, last);
        add_point(terrain, goal.at);
        uint64_t work = terrain->obstacles->budget->spent - spent;
        if (work > LONG_SEARCH_WORK && !obstacles_failed(terrain->obstacles))
            landmarks_earn(terrain, start, work);
    }
    bool is_complete = gets_to(terrain, goal.at, to, is_cut_off);
    struct point end = is_complete ? to : goal.at;
    add_point(terrain, end);
    if (scratch->point_count == 1)
        obstacles_append(terrain->obstacles, &scratch->points, &scratch->point_count,
                         &scratch->point_capacity, &end, sizeof end);
    return is_complete;
}
