/* Shapes to and from their GeoJSON-like wire form. */
#ifndef CODEC_SHAPE_WIRE_H
#define CODEC_SHAPE_WIRE_H

#include "geometry/core/shape_builder.h"
#include "geometry/core/space.h"
#include "proto/pack.h"

/* The caller owns the shape. NULL on error; the builder, which is scratch, is then best freed. */
struct shape *shape_read(const msgpack_object *value, const struct space *space,
                         size_t most_vertices, struct shape_builder *builder, struct error *error);

/* Likewise, of what shape_pack wrote. Cells may lie past the range of what can be put. */
struct shape *shape_read_back(const msgpack_object *value, const struct space *space,
                              struct shape_builder *builder, struct error *error);

/* As it was put, in two dimensions and with its rings closed. */
void shape_pack(struct buffer *out, const struct shape *shape);

/* Of a shape from world_shape. Outer rings run counter-clockwise. */
void shape_pack_world(struct buffer *out, const struct shape *shape);

/* No fewer than the bytes that shape_pack writes. */
size_t shape_pack_bound(const struct shape *shape);

#endif
