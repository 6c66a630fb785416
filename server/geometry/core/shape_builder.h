/*
 * Collects the parts of a shape, then builds it. All zero is an empty builder, and one builder can
 * build many shapes in turn. Running out of memory shows only in shape_builder_finish.
 */
#ifndef GEOMETRY_CORE_SHAPE_BUILDER_H
#define GEOMETRY_CORE_SHAPE_BUILDER_H

#include "geometry/core/shape.h"

struct shape_builder {
    struct point *vertices;
    struct path *paths;
    struct shape_node *nodes;
    size_t vertex_count, vertex_capacity;
    size_t path_count, path_capacity;
    size_t node_count, node_capacity;
    size_t position_count;
    size_t path_start; /* The first vertex of the path being drawn. */
    bool failed;
};

/* Makes room for one more item in any growing array. If it cannot, the builder fails. */
bool shape_builder_has_room(struct shape_builder *builder, void *array, size_t *capacity,
                            size_t count, size_t size);

void shape_builder_node(struct shape_builder *builder, enum shape_type type, size_t members);
void shape_builder_vertex(struct shape_builder *builder, struct point vertex);

/* Each ends a path, made of the vertices (one at least) added since the last path ended. */
void shape_builder_end_line(struct shape_builder *builder, double radius);
void shape_builder_end_ring(struct shape_builder *builder, bool starts_polygon);

/* Adds a box, as a complete polygon. */
void shape_builder_box(struct shape_builder *builder, struct box box);

/* Builds the shape, which needs a path at least, and empties the builder. NULL if out of memory. */
struct shape *shape_builder_finish(struct shape_builder *builder);

/*
 * As shape_builder_finish, but an empty builder is allowed: it gives NULL without setting *failed,
 * which only running out of memory sets.
 */
struct shape *shape_builder_take(struct shape_builder *builder, bool *failed);

void shape_builder_free(struct shape_builder *builder);

#endif
