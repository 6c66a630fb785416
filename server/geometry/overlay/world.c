#include "geometry/overlay/world.h"

#include "geometry/earth/atlas.h"

/* The points come from the shape itself, as its chart also has those that stand for circles. */
static void draw_points_and_lines(const struct space *space, struct solid solid,
                                  struct sketch *sketch)
{
    const struct shape *chart = space->chart(solid.shape);
    for (const struct path *path = solid.shape->paths;
         path < solid.shape->paths + solid.shape->path_count; path++) {
        if (path->radius > 0 || !path_is_point(solid.shape, path))
            continue;
        sketch_vertex(
            sketch,
            space_wrap(space, pose_to_world(solid.pose, shape_vertices(solid.shape)[path->first])));
        sketch_end_line(sketch, 0);
    }
    for (const struct path *path = chart->paths; path < chart->paths + chart->path_count; path++) {
        if (path->polygon != NO_POLYGON || path->radius > 0 || path_is_point(chart, path))
            continue;
        region_draw_edges(space, (struct solid){chart, solid.pose}, path, sketch);
        sketch_vertex(sketch, pose_to_world(solid.pose,
                                            shape_vertices(chart)[path->first + path->count - 1]));
        sketch_end_line(sketch, 0);
    }
}

/* Takes the shape. Cutting a polygon leaves its rings in no order, so a union sorts them. */
static struct shape *cut(struct shape *posed, struct overlay *overlay)
{
    struct sketch sketch = {0};
    const struct solid solid = {posed, &pose_none};
    overlay->failed = !space_earth.adopt(posed);
    struct shape *region = overlay->failed ? NULL : region_of(&space_earth, solid, 0, overlay);
    if (!overlay->failed) {
        draw_points_and_lines(&space_earth, solid, &sketch);
        region_draw(&space_earth, region ? (struct solid){region, &pose_none} : solid, 0, &sketch,
                    overlay);
    }
    struct shape *shape = overlay->failed ? NULL : sketch_take(&sketch, &overlay->failed);
    sketch_free(&sketch);
    shape_free(region);
    shape_free(posed);
    return shape;
}

static bool needs_cut(struct solid solid, const struct shape *posed)
{
    struct box bounds = shape_run_bounds(shape_vertices(posed), posed->vertex_count, 0);
    bool at_seam = bounds.min.x <= -180 || bounds.max.x >= 180;
    return bounds.min.x < -180 || bounds.max.x > 180 || (at_seam && atlas_of(solid.shape)->chart);
}

struct shape *world_shape(const struct space *space, struct solid solid, int corners,
                          struct overlay *overlay)
{
    struct sketch sketch = {0};
    draw_points_and_lines(space, solid, &sketch);
    region_draw(space, solid, corners, &sketch, overlay);
    struct shape *posed = overlay->failed ? NULL : sketch_take(&sketch, &overlay->failed);
    sketch_free(&sketch);
    return posed && !space->flat && needs_cut(solid, posed) ? cut(posed, overlay) : posed;
}
