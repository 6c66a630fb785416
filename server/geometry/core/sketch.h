/*
 * Collects the parts of a shape, then builds it. All zero is an empty sketch, and one sketch can
 * build many shapes in turn. Running out of memory shows only in sketch_finish.
 */
#ifndef GEOMETRY_CORE_SKETCH_H
#define GEOMETRY_CORE_SKETCH_H

#include "geometry/core/shape.h"

struct sketch {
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

/* Makes room for one more item in an array that serves the drawing, or fails the sketch. */
bool sketch_has_room(struct sketch *sketch, void *array, size_t *capacity, size_t count,
                     size_t size);

void sketch_node(struct sketch *sketch, enum shape_type type, size_t members);
void sketch_vertex(struct sketch *sketch, struct point vertex);

/* Each ends a path made of the vertices since the last one; there must be one at least. */
void sketch_end_line(struct sketch *sketch, double radius);
void sketch_end_ring(struct sketch *sketch, bool starts_polygon);

/* A whole polygon. */
void sketch_box(struct sketch *sketch, struct box box);

/* Needs a path at least. Leaves the sketch empty. NULL if out of memory. */
struct shape *sketch_finish(struct sketch *sketch);

/* Likewise, but NULL too if nothing was drawn. Sets *failed if out of memory. */
struct shape *sketch_take(struct sketch *sketch, bool *failed);

void sketch_free(struct sketch *sketch);

#endif
