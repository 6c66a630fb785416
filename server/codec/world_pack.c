/* Packs a shape of world_shape as RFC 7946 has it. */
#include "codec/shape_wire.h"
#include "geometry/overlay/world.h"
#include "proto/shape_type.h"

static enum shape_type type_at(const struct shape *shape, uint32_t path)
{
    if (shape->paths[path].polygon != NO_POLYGON)
        return SHAPE_POLYGON;
    return path_is_point(shape, &shape->paths[path]) ? SHAPE_POINT : SHAPE_LINE;
}

static uint32_t next_part(const struct shape *shape, uint32_t path)
{
    return path + (type_at(shape, path) == SHAPE_POLYGON ? shape_ring_count(shape, path) : 1);
}

static bool is_clockwise(const struct point *run, size_t count)
{
    double area = 0;
    for (size_t i = 1; i + 1 < count; i++)
        area += point_cross(point_sub(run[i], run[0]), point_sub(run[i + 1], run[0]));
    return area < 0;
}

/* Its last vertex is repeated if there are fewer than `least`. */
static void pack_run(struct buffer *out, const struct point *run, size_t count, size_t least,
                     bool backward)
{
    pack_array(out, count < least ? least : count);
    for (size_t i = 0; i < count || i < least; i++) {
        size_t step = i < count ? i : count - 1;
        struct point p = run[backward ? count - 1 - step : step];
        pack_xy(out, p.x, p.y);
    }
}

static void pack_coordinates(struct buffer *out, const struct shape *shape, uint32_t first)
{
    enum shape_type type = type_at(shape, first);
    uint32_t end = next_part(shape, first);
    if (type == SHAPE_POLYGON)
        pack_array(out, end - first);
    for (uint32_t i = first; i < end; i++) {
        const struct point *run = shape_vertices(shape) + shape->paths[i].first;
        size_t count = shape->paths[i].count;
        if (type == SHAPE_POINT)
            pack_xy(out, run->x, run->y);
        else if (type == SHAPE_LINE)
            pack_run(out, run, count, 2, false);
        else
            pack_run(out, run, count, 4, is_clockwise(run, count) == (i == first));
    }
}

static void open_geometry(struct buffer *out, enum shape_type type)
{
    pack_map(out, 2);
    pack_string(out, "type");
    pack_string(out, shape_type_name(type));
    pack_string(out, type == SHAPE_COLLECTION ? "geometries" : "coordinates");
}

void shape_pack_world(struct buffer *out, const struct shape *shape)
{
    enum shape_type type = type_at(shape, 0);
    size_t parts = 0;
    bool mixed = false;
    for (uint32_t i = 0; i < shape->path_count; i = next_part(shape, i), parts++)
        mixed |= type_at(shape, i) != type;
    /* In enum shape_type, each single type is followed by its Multi type. */
    open_geometry(out, mixed ? SHAPE_COLLECTION : type + (parts > 1));
    if (parts > 1)
        pack_array(out, parts);
    for (uint32_t i = 0; i < shape->path_count; i = next_part(shape, i)) {
        if (mixed)
            open_geometry(out, type_at(shape, i));
        pack_coordinates(out, shape, i);
    }
}
