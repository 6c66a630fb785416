#include "geometry/collide/hull.h"

#include <stdlib.h>
#include <string.h>

/* A ring may be longer than its hull by this share, so that rounding makes no shape concave. */
#define LONGER_BY_ROUNDING 1e-13

const struct hull hull_point = {.count = 1, .faces = {{.normal = {-1, 0}}}};

static int compare_points(const void *a, const void *b)
{
    return point_compare(*(const struct point *)a, *(const struct point *)b);
}

static double ring_length(const struct point *ring, size_t count)
{
    double length = 0;
    for (size_t i = 0; i < count; i++)
        length += point_distance(ring[i], ring[(i + 1) % count]);
    return length;
}

/* Andrew's monotone chain. `corners` needs room for twice `count`. Returns how many there are. */
static size_t find_corners(const struct point *vertices, size_t count, struct point *corners)
{
    struct point sorted[MOST_HULL_VERTICES];

    memcpy(sorted, vertices, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_points);
    corners[0] = sorted[0];
    if (point_equal(sorted[0], sorted[count - 1]))
        return 1;
    size_t size = 0;
    for (int half = 0; half < 2; half++) {
        size_t start = size;
        for (size_t i = 0; i < count; i++) {
            struct point p = sorted[half ? count - 1 - i : i];
            while (size >= start + 2 && orient(corners[size - 2], corners[size - 1], p) <= 0)
                size--;
            corners[size++] = p;
        }
        size--;
    }
    return size;
}

static void set_faces(struct hull *hull, const struct point *corners, const struct pose *pose)
{
    struct point sum = {0, 0};
    double twice_area = 0;
    double perimeter = 0;
    for (size_t i = 0; i < hull->count; i++) {
        struct point way = point_sub(corners[(i + 1) % hull->count], corners[i]);
        struct point normal =
            hull->count > 1 ? point_unit((struct point){way.y, -way.x}) : hull_point.faces->normal;
        hull->faces[i] =
            (struct face){pose_turn(pose, corners[i]), pose_turn(pose, normal), point_length(way)};
        sum = point_add(sum, hull->faces[i].start);
        twice_area += point_cross(point_sub(corners[i], corners[0]), way);
        perimeter += hull->faces[i].length;
    }
    hull->thickness = perimeter > 0 ? twice_area / perimeter : 0;
    hull->circle = (struct circle){point_scale(sum, 1 / (double)hull->count), 0};
    for (size_t i = 0; i < hull->count; i++)
        hull->circle.radius =
            greater(hull->circle.radius, point_distance(hull->faces[i].start, hull->circle.centre));
    hull->circle.radius += hull->radius;
}

enum convexity hull_of(struct hull *hull, struct solid solid)
{
    const struct path *path = solid.shape->paths;
    const struct point *vertices = shape_vertices(solid.shape);
    bool is_ring = path->polygon != NO_POLYGON;
    size_t count = path->count - is_ring;
    struct point corners[2 * MOST_HULL_VERTICES];
    if (solid.shape->path_count > 1 || (!is_ring && count > 2))
        return NOT_CONVEX;
    if (count > MOST_HULL_VERTICES)
        return CONVEX_TOO_LARGE;
    hull->radius = path->radius;
    if (path_is_point(solid.shape, path)) {
        hull_of_disc(hull, (struct circle){pose_turn(solid.pose, *vertices), path->radius});
        return CONVEX;
    }
    hull->count = find_corners(vertices, count, corners);
    /* Only a convex ring is as short as its hull. */
    if (is_ring &&
        ring_length(vertices, count) > (1 + LONGER_BY_ROUNDING) * ring_length(corners, hull->count))
        return NOT_CONVEX;
    set_faces(hull, corners, solid.pose);
    return CONVEX;
}
