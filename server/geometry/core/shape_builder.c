#include "geometry/core/shape_builder.h"

#include <string.h>

#include "base/mem.h"
#include "geometry/core/centroid.h"

bool shape_builder_has_room(struct shape_builder *builder, void *array, size_t *capacity,
                            size_t count, size_t size)
{
    builder->failed = builder->failed || !mem_reserve(array, capacity, count + 1, size);
    return !builder->failed;
}

void shape_builder_node(struct shape_builder *builder, enum shape_type type, size_t members)
{
    if (shape_builder_has_room(builder, &builder->nodes, &builder->node_capacity,
                               builder->node_count, sizeof *builder->nodes))
        builder->nodes[builder->node_count++] = (struct shape_node){type, (uint32_t)members};
}

static inline void add_vertex(struct shape_builder *builder, struct point vertex)
{
    if (builder->vertex_count < builder->vertex_capacity ||
        shape_builder_has_room(builder, &builder->vertices, &builder->vertex_capacity,
                               builder->vertex_count, sizeof vertex))
        builder->vertices[builder->vertex_count++] = vertex;
}

void shape_builder_vertex(struct shape_builder *builder, struct point vertex)
{
    add_vertex(builder, vertex);
    builder->position_count++;
}

static void end_path(struct shape_builder *builder, uint32_t polygon, double radius)
{
    if (!builder->failed && builder->vertex_count - builder->path_start == 1)
        add_vertex(builder, builder->vertices[builder->path_start]);
    if (shape_builder_has_room(builder, &builder->paths, &builder->path_capacity,
                               builder->path_count, sizeof *builder->paths)) {
        uint32_t count = (uint32_t)(builder->vertex_count - builder->path_start);
        builder->paths[builder->path_count++] =
            (struct path){(uint32_t)builder->path_start, count, polygon, .radius = radius};
    }
    builder->path_start = builder->vertex_count;
}

void shape_builder_end_line(struct shape_builder *builder, double radius)
{
    end_path(builder, NO_POLYGON, radius);
}

void shape_builder_end_ring(struct shape_builder *builder, bool starts_polygon)
{
    if (builder->failed)
        return;
    struct point start = builder->vertices[builder->path_start];
    if (!point_equal(start, builder->vertices[builder->vertex_count - 1]))
        add_vertex(builder, start);
    size_t path = builder->path_count;
    end_path(builder, starts_polygon ? (uint32_t)path : builder->paths[path - 1].polygon, 0);
}

void shape_builder_box(struct shape_builder *builder, struct box box)
{
    shape_builder_vertex(builder, box.min);
    add_vertex(builder, (struct point){box.max.x, box.min.y});
    shape_builder_vertex(builder, box.max);
    add_vertex(builder, (struct point){box.min.x, box.max.y});
    shape_builder_end_ring(builder, true);
    if (!builder->failed)
        builder->paths[builder->path_count - 1].box = true;
}

static struct shape *copy_parts(const struct shape_builder *builder)
{
    size_t path_bytes = builder->path_count * sizeof *builder->paths;
    size_t vertex_bytes = builder->vertex_count * sizeof *builder->vertices;
    size_t node_bytes = builder->node_count * sizeof *builder->nodes;
    size_t more = centroid_is_kept(builder->path_count, builder->vertex_count)
                      ? sizeof(struct mass_properties)
                      : 0;
    struct shape *shape = mem_alloc(sizeof *shape + path_bytes + vertex_bytes + node_bytes + more);
    if (!shape)
        return NULL;
    *shape = (struct shape){.path_count = (uint32_t)builder->path_count,
                            .vertex_count = (uint32_t)builder->vertex_count,
                            .node_count = (uint32_t)builder->node_count,
                            .position_count = (uint32_t)builder->position_count,
                            .only_polygons = true,
                            .only_lines = true};
    char *tail = (char *)shape->paths;
    memcpy(tail, builder->paths, path_bytes);
    memcpy(tail + path_bytes, builder->vertices, vertex_bytes);
    if (node_bytes)
        memcpy(tail + path_bytes + vertex_bytes, builder->nodes, node_bytes);
    for (size_t i = 0; i < builder->path_count; i++) {
        shape->only_polygons &= builder->paths[i].polygon != NO_POLYGON;
        shape->only_lines &=
            builder->paths[i].polygon == NO_POLYGON && builder->paths[i].radius == 0;
    }
    return shape;
}

static double reach_from(const struct shape *shape, struct point centre)
{
    double reach = 0;
    for (uint32_t i = 0; i < shape->path_count; i++) {
        const struct path *path = &shape->paths[i];
        const struct point *run = shape_vertices(shape) + path->first;
        double squared = 0;
        for (uint32_t k = 0; k < path->count; k++)
            squared =
                greater(squared, point_dot(point_sub(run[k], centre), point_sub(run[k], centre)));
        reach = greater(reach, sqrt(squared) + path->radius);
    }
    return reach;
}

static bool is_box(const struct shape *shape)
{
    const struct point *ring = shape_vertices(shape);
    if (!shape->only_polygons || shape->path_count != 1 || shape->vertex_count != 5)
        return false;
    struct point first = {ring[2].x, ring[0].y};
    struct point second = {ring[0].x, ring[2].y};
    return (point_equal(ring[1], first) && point_equal(ring[3], second)) ||
           (point_equal(ring[1], second) && point_equal(ring[3], first));
}

static struct shape *build(const struct shape_builder *builder)
{
    struct shape *shape = copy_parts(builder);
    if (!shape)
        return NULL;
    if (shape->vertex_count > EDGE_TREE_THRESHOLD) {
        shape->edge_tree = edge_tree_new(shape);
        if (!shape->edge_tree) {
            shape_free(shape);
            return NULL;
        }
    }
    struct budget budget = budget_of(UINT64_MAX);
    struct box bounds = shape_bounds(shape, &pose_none, &budget);
    shape->circle = (struct circle){box_centre(bounds), reach_from(shape, box_centre(bounds))};
    /* A circle about the origin need not be turned with the shape, so it may be a little larger. */
    if (point_magnitude(shape->circle.centre) < 1.5 * shape->circle.radius &&
        reach_from(shape, (struct point){0, 0}) <= 1.1 * shape->circle.radius)
        shape->circle = (struct circle){{0, 0}, reach_from(shape, (struct point){0, 0})};
    shape->is_box = is_box(shape);
    shape->is_round = shape->path_count == 1 && path_is_point(shape, shape->paths);
    centroid_prepare(shape);
    return shape;
}

struct shape *shape_builder_finish(struct shape_builder *builder)
{
    struct shape *shape = builder->failed || builder->path_count == 0 ? NULL : build(builder);
    builder->vertex_count = builder->path_count = builder->node_count = 0;
    builder->position_count = builder->path_start = 0;
    builder->failed = false;
    return shape;
}

struct shape *shape_builder_take(struct shape_builder *builder, bool *failed)
{
    bool drawn = builder->failed || builder->path_count > 0;
    struct shape *shape = shape_builder_finish(builder);
    *failed |= drawn && !shape;
    return shape;
}

void shape_builder_free(struct shape_builder *builder)
{
    mem_free(builder->vertices);
    mem_free(builder->paths);
    mem_free(builder->nodes);
    *builder = (struct shape_builder){0};
}
