#include "geometry/region.h"

static void draw_capsule(struct sketch *sketch, const struct point *ends, double radius,
                         int corners)
{
    struct point axis = point_sub(ends[1], ends[0]);
    bool disc = point_equal(ends[0], ends[1]);
    for (int half = 0; half < 2; half++) {
        for (int i = 0; i < corners / 2 + !disc; i++) {
            double turn = atan2(axis.y, axis.x) + M_PI * (0.5 + half + 2.0 * i / corners);
            sketch_vertex(
                sketch,
                point_add(ends[half], point_scale((struct point){cos(turn), sin(turn)}, radius)));
        }
    }
    sketch_end_ring(sketch, true);
}

void region_draw_disc(const struct space *space, struct tracer *tracer, struct circle circle,
                      int corners)
{
    if (space->flat)
        draw_capsule(tracer->cutter.sketch, (struct point[]){circle.centre, circle.centre},
                     circle.radius, corners);
    else
        tracer_disc(tracer, circle, corners);
}

/* An edge as long as the seam is far from 0 is cut up, or its pieces could be read the short way.
 */
static void draw_rings(const struct space *space, struct solid solid, struct sketch *sketch)
{
    const struct shape *chart = space->chart(solid.shape);
    for (uint32_t i = 0; i < chart->path_count; i++) {
        const struct path *path = &chart->paths[i];
        const struct point *run = shape_vertices(chart) + path->first;
        if (path->polygon == NO_POLYGON)
            continue;
        for (uint32_t k = 0; k + 1 < path->count; k++) {
            struct point way = point_sub(run[k + 1], run[k]);
            sketch_vertex(sketch, pose_to_world(solid.pose, run[k]));
            for (int step = 1; step < 4 && fabs(way.x) >= space->seam.x; step++)
                sketch_vertex(sketch, point_add(run[k], point_scale(way, step / 4.0)));
        }
        sketch_end_ring(sketch, path->polygon == i);
    }
}

struct shape *region_of(const struct space *space, struct solid solid, int corners,
                        struct overlay *overlay)
{
    struct sketch sketch = {0};
    struct tracer tracer = {
        {.sketch = &sketch}, overlay->budget, .focus = {{-180, -90}, {180, 90}}};
    draw_rings(space, solid, &sketch);
    for (uint32_t i = 0; i < solid.shape->path_count && !overlay->failed; i++) {
        const struct path *path = &solid.shape->paths[i];
        const struct point *run = shape_vertices(solid.shape) + path->first;
        const struct point ends[2] = {pose_to_world(solid.pose, run[0]),
                                      pose_to_world(solid.pose, run[1])};
        if (path->radius > 0 && point_equal(ends[0], ends[1]))
            region_draw_disc(space, &tracer, (struct circle){ends[0], path->radius}, corners);
        else if (path->radius > 0)
            draw_capsule(&sketch, ends, path->radius, corners);
        overlay->failed = overlay->too_large = sketch.vertex_count > overlay->most_segments;
    }
    struct shape *drawn = overlay->failed ? NULL : sketch_take(&sketch, &overlay->failed);
    tracer_free(&tracer);
    sketch_free(&sketch);
    if (!drawn)
        return NULL;
    overlay->tolerance =
        overlay_tolerance(shape_run_bounds(shape_vertices(drawn), drawn->vertex_count, 0));
    struct shape *region = overlay_union(overlay, drawn);
    shape_free(drawn);
    return region;
}
