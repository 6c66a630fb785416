#include "geometry/earth/route.h"

/* Whether a ring leaves a vertex along its meridian, forward or backward. */
static bool follows_meridian(const struct route *route, uint32_t index, bool forward)
{
    uint32_t count = route->path->count - 1;
    struct point start = route->run[index];
    for (uint32_t i = 1; i < count; i++) {
        struct point next = route->run[(forward ? index + i : index + count - i) % count];
        if (!point_equal(next, start))
            return next.x == start.x;
    }
    return false;
}

long route_laps(const struct route *route, uint32_t index)
{
    const struct point *run = route->run;
    if (route->path->box) {
        long laps = run[0].x > run[1].x ? (long)ceil((run[0].x - run[1].x) / 360) : 0;
        return index == 1 ? laps : index == 3 ? -laps : 0;
    }
    double step = run[index].x - run[index - 1].x;
    bool short_way = fabs(step) > 180 && fabs(run[index].x) <= 180 && fabs(run[index - 1].x) <= 180;
    if (fabs(step) == 360)
        short_way = route->path->polygon != NO_POLYGON &&
                    !(route->full_turns && follows_meridian(route, index - 1, false) &&
                      follows_meridian(route, index, true));
    return !short_way ? 0 : step > 0 ? -1 : 1;
}

struct route route_of(const struct shape *shape, const struct path *path)
{
    struct route route = {path, .run = shape_vertices(shape) + path->first};
    for (int attempt = 0; attempt < 2 && path->polygon != NO_POLYGON; attempt++) {
        bool has_width = false;
        route.full_turns = attempt > 0;
        route.laps = 0;
        for (uint32_t i = 1; i < path->count; i++) {
            route.laps += route_laps(&route, i);
            has_width |= route.run[i].x + 360 * (double)route.laps != route.run[0].x;
        }
        if (has_width && route.laps == 0)
            break;
    }
    return route;
}
