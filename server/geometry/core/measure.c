#include "geometry/core/measure.h"

#include <stdlib.h>

#include "base/mem.h"
#include "geometry/core/edge_tree.h"

double measure_perimeter(const struct shape *shape)
{
    double perimeter = 0;
    for (uint32_t i = 0; i < shape->path_count; i++) {
        const struct path *path = &shape->paths[i];
        const struct point *run = shape_vertices(shape) + path->first;
        double length = 0;
        for (uint32_t k = 1; k < path->count; k++)
            length += point_distance(run[k - 1], run[k]);
        perimeter += path->radius > 0 ? 2 * (length + M_PI * path->radius) : length;
    }
    return perimeter;
}

static int compare_ends(const void *first, const void *second)
{
    const struct circle *a = first;
    const struct circle *b = second;
    if (point_equal(a->centre, b->centre))
        return (a->radius > b->radius) - (a->radius < b->radius);
    return point_compare(a->centre, b->centre);
}

bool measure_radii(struct solid solid, struct point centroid,
                   double (*distance)(struct point, struct point), struct radii *radii)
{
    const struct shape *shape = solid.shape;
    struct circle few[EDGE_TREE_THRESHOLD];
    struct circle *ends =
        shape->edge_tree ? mem_resize(NULL, shape->vertex_count, sizeof *ends) : few;
    if (!ends)
        return false;
    *radii = (struct radii){.min = INFINITY};
    size_t count = 0;
    for (uint32_t i = 0; i < shape->path_count; i++) {
        const struct path *path = &shape->paths[i];
        for (uint32_t k = 0; k < path->count; k++) {
            struct circle end = {pose_to_world(solid.pose, shape_vertices(shape)[path->first + k]),
                                 path->radius};
            /* Holes count here, in case one pokes out of its shell. */
            radii->max = greater(radii->max, distance(end.centre, centroid) + end.radius);
            if (!path->hole)
                ends[count++] = end;
        }
    }
    qsort(ends, count, sizeof *ends, compare_ends);
    double distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && compare_ends(&ends[i - 1], &ends[i]) == 0)
            continue;
        double radius = distance(ends[i].centre, centroid) + ends[i].radius;
        radii->min = lesser(radii->min, radius);
        radii->mean += (radius - radii->mean) / ++distinct;
    }
    if (ends != few)
        mem_free(ends);
    return true;
}

double measure_inner_radius(const struct shape *shape, struct point centroid)
{
    double deepest = 0;
    for (uint32_t first = 0, end; first < shape->path_count; first = end) {
        uint32_t rings = shape_ring_count(shape, first);
        struct nearest nearest = {.distance = INFINITY};
        bool inside = false;
        end = first + (rings > 0 ? rings : 1);
        for (uint32_t i = first; i < end; i++) {
            const struct point *run = shape_vertices(shape) + shape->paths[i].first;
            edges_nearest(run, shape->paths[i].count, 0, centroid, &nearest);
            inside ^= edges_cross_ray(run, shape->paths[i].count, centroid) == CROSSING_ODD;
        }
        if (rings == 0)
            deepest = greater(deepest, shape->paths[first].radius - nearest.distance);
        else if (inside)
            deepest = greater(deepest, nearest.distance);
    }
    return deepest;
}
