/* Bodies to and from their wire form. */
#ifndef CODEC_BODY_WIRE_H
#define CODEC_BODY_WIRE_H

#include "geometry/core/shape_builder.h"
#include "geometry/core/space.h"
#include "proto/limits.h"
#include "proto/pack.h"
#include "sets/body.h"

/* Scratch space for reading many bodies. Set `limits` and `space`, and zero the rest. */
struct body_reader {
    const struct limits *limits;
    const struct space *space;
    struct shape_builder builder;
    struct buffer props;
};

/* NULL on error. The message names the body by its id, or by `index` if it has none. */
struct body *body_read(struct body_reader *reader, const msgpack_object *value, size_t index,
                       struct error *error);
void body_reader_free(struct body_reader *reader);

/* Writes a body. A `world` shape, if given, is written instead of its shape, position and angle. */
void body_pack_as(struct buffer *out, const struct body *body, const struct shape *world);

static inline void body_pack(struct buffer *out, const struct body *body)
{
    body_pack_as(out, body, NULL);
}

/* An upper bound on the bytes that body_pack writes. */
size_t body_pack_bound(const struct body *body);

/* The work of body_pack, in budget units. */
static inline size_t body_pack_cost(const struct body *body)
{
    return body_pack_bound(body) / 12;
}

static inline void pack_bounds(struct buffer *out, struct box bounds)
{
    pack_array(out, 2);
    pack_xy(out, bounds.min.x, bounds.min.y);
    pack_xy(out, bounds.max.x, bounds.max.y);
}

static inline void body_pack_id(struct buffer *out, const struct body *body)
{
    buffer_append(out, body_wire_id(body).bytes, body_wire_id(body).size);
}

/*
 * Writes the body's id at `at`, and returns its end. There must be room for the id, and for at
 * least SHORT_ID bytes.
 */
static inline char *put_id(char *at, const struct body *body)
{
    memcpy(at, body->tail, SHORT_ID);
    if (body->wire_id_size > SHORT_ID)
        memcpy(at, body->tail, body->wire_id_size);
    return at + body->wire_id_size;
}

static inline void body_pack_props(struct buffer *out, const struct body *body)
{
    buffer_append(out, body_props(body).bytes, body_props(body).size);
}

#endif
