#include "geometry/core/sketch.h"

#include <string.h>

#include "base/mem.h"
#include "geometry/core/centroid.h"

bool sketch_has_room(struct sketch *sketch, void *array, size_t *capacity, size_t count,
                     size_t size)
{
    sketch->failed = sketch->failed || !mem_reserve(array, capacity, count + 1, size);
    return !sketch->failed;
}

void sketch_node(struct sketch *sketch, enum shape_type type, size_t members)
{
    if (sketch_has_room(sketch, &sketch->nodes, &sketch->node_capacity, sketch->node_count,
                        sizeof *sketch->nodes))
        sketch->nodes[sketch->node_count++] = (struct shape_node){type, (uint32_t)members};
}

static void add_vertex(struct sketch *sketch, struct point vertex)
{
    if (sketch_has_room(sketch, &sketch->vertices, &sketch->vertex_capacity, sketch->vertex_count,
                        sizeof vertex))
        sketch->vertices[sketch->vertex_count++] = vertex;
}

void sketch_vertex(struct sketch *sketch, struct point vertex)
{
    add_vertex(sketch, vertex);
    sketch->position_count++;
}

static void end_path(struct sketch *sketch, uint32_t polygon, double radius)
{
    if (!sketch->failed && sketch->vertex_count - sketch->path_start == 1)
        add_vertex(sketch, sketch->vertices[sketch->path_start]);
    if (sketch_has_room(sketch, &sketch->paths, &sketch->path_capacity, sketch->path_count,
                        sizeof *sketch->paths)) {
        uint32_t count = (uint32_t)(sketch->vertex_count - sketch->path_start);
        sketch->paths[sketch->path_count++] =
            (struct path){(uint32_t)sketch->path_start, count, polygon, .radius = radius};
    }
    sketch->path_start = sketch->vertex_count;
}

void sketch_end_line(struct sketch *sketch, double radius)
{
    end_path(sketch, NO_POLYGON, radius);
}

void sketch_end_ring(struct sketch *sketch, bool starts_polygon)
{
    if (sketch->failed)
        return;
    struct point start = sketch->vertices[sketch->path_start];
    if (!point_equal(start, sketch->vertices[sketch->vertex_count - 1]))
        add_vertex(sketch, start);
    size_t path = sketch->path_count;
    end_path(sketch, starts_polygon ? (uint32_t)path : sketch->paths[path - 1].polygon, 0);
}

void sketch_box(struct sketch *sketch, struct box box)
{
    sketch_vertex(sketch, box.min);
    add_vertex(sketch, (struct point){box.max.x, box.min.y});
    sketch_vertex(sketch, box.max);
    add_vertex(sketch, (struct point){box.min.x, box.max.y});
    sketch_end_ring(sketch, true);
    if (!sketch->failed)
        sketch->paths[sketch->path_count - 1].box = true;
}

static struct shape *copy_parts(const struct sketch *sketch)
{
    size_t path_bytes = sketch->path_count * sizeof *sketch->paths;
    size_t vertex_bytes = sketch->vertex_count * sizeof *sketch->vertices;
    size_t node_bytes = sketch->node_count * sizeof *sketch->nodes;
    size_t more =
        centroid_is_kept(sketch->path_count, sketch->vertex_count) ? sizeof(struct weight) : 0;
    struct shape *shape = mem_alloc(sizeof *shape + path_bytes + vertex_bytes + node_bytes + more);
    if (!shape)
        return NULL;
    *shape = (struct shape){.path_count = (uint32_t)sketch->path_count,
                            .vertex_count = (uint32_t)sketch->vertex_count,
                            .node_count = sketch->node_count & INT32_MAX,
                            .position_count = (uint32_t)sketch->position_count,
                            .only_polygons = true};
    char *tail = (char *)shape->paths;
    memcpy(tail, sketch->paths, path_bytes);
    memcpy(tail + path_bytes, sketch->vertices, vertex_bytes);
    if (node_bytes)
        memcpy(tail + path_bytes + vertex_bytes, sketch->nodes, node_bytes);
    for (size_t i = 0; i < sketch->path_count; i++)
        shape->only_polygons &= sketch->paths[i].polygon != NO_POLYGON;
    return shape;
}

static double reach_from(const struct shape *shape, struct point centre)
{
    double reach = 0;
    for (uint32_t i = 0; i < shape->path_count; i++) {
        const struct path *path = &shape->paths[i];
        const struct point *run = shape_vertices(shape) + path->first;
        for (uint32_t k = 0; k < path->count; k++)
            reach = greater(reach, point_distance(run[k], centre) + path->radius);
    }
    return reach;
}

static struct shape *build(const struct sketch *sketch)
{
    struct shape *shape = copy_parts(sketch);
    if (!shape)
        return NULL;
    if (shape->vertex_count > OUTLINE_THRESHOLD) {
        shape->outline = outline_new(shape);
        if (!shape->outline) {
            shape_free(shape);
            return NULL;
        }
    }
    struct budget budget = budget_of(UINT64_MAX);
    struct box bounds = shape_bounds(shape, &pose_none, &budget);
    shape->circle = (struct circle){box_centre(bounds), reach_from(shape, box_centre(bounds))};
    centroid_prepare(shape);
    return shape;
}

struct shape *sketch_finish(struct sketch *sketch)
{
    struct shape *shape = sketch->failed || sketch->path_count == 0 ? NULL : build(sketch);
    sketch->vertex_count = sketch->path_count = sketch->node_count = 0;
    sketch->position_count = sketch->path_start = 0;
    sketch->failed = false;
    return shape;
}

struct shape *sketch_take(struct sketch *sketch, bool *failed)
{
    bool drawn = sketch->failed || sketch->path_count > 0;
    struct shape *shape = sketch_finish(sketch);
    *failed |= drawn && !shape;
    return shape;
}

void sketch_free(struct sketch *sketch)
{
    mem_free(sketch->vertices);
    mem_free(sketch->paths);
    mem_free(sketch->nodes);
    *sketch = (struct sketch){0};
}
