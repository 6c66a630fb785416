/* The results of get and scan. */
#include "decoder.h"
#include "proto/shape_type.h"

static bool decode_content(struct decoder *decoder, hitgrid_shape *shape);

static bool decode_points(struct decoder *decoder, hitgrid_shape *shape, bool single)
{
    shape->point_count = 1;
    if (!single && !decode_array(decoder, 0, &shape->point_count))
        return false;
    hitgrid_point *points = decoder_alloc(decoder, shape->point_count, sizeof *points);
    shape->points = points;
    for (size_t i = 0; i < shape->point_count; i++) {
        if (!points || !decode_point(decoder, &points[i]))
            return false;
    }
    return true;
}

static bool decode_parts(struct decoder *decoder, hitgrid_shape *shape, hitgrid_shape_type type,
                         bool (*decode_part)(struct decoder *, hitgrid_shape *))
{
    if (!decode_array(decoder, 0, &shape->part_count))
        return false;
    hitgrid_shape *parts = decoder_alloc(decoder, shape->part_count, sizeof *parts);
    shape->parts = parts;
    for (size_t i = 0; parts && i < shape->part_count; i++) {
        parts[i] = (hitgrid_shape){.type = type};
        if (!decode_part(decoder, &parts[i]))
            return false;
    }
    return parts != NULL;
}

static bool decode_content(struct decoder *decoder, hitgrid_shape *shape)
{
    switch (shape->type) {
    case HITGRID_MULTI_LINE:
    case HITGRID_POLYGON:
        return decode_parts(decoder, shape, HITGRID_LINE, decode_content);
    case HITGRID_MULTI_POLYGON:
        return decode_parts(decoder, shape, HITGRID_POLYGON, decode_content);
    case HITGRID_COLLECTION:
        return decode_parts(decoder, shape, HITGRID_POINT, decode_shape);
    default:
        return decode_points(decoder, shape,
                             shape->type == HITGRID_POINT || shape->type == HITGRID_CIRCLE);
    }
}

/* The type may come after the coordinates, so those are read last. */
bool decode_shape(struct decoder *decoder, hitgrid_shape *shape)
{
    struct cursor content = {0};
    struct text type = {0};
    size_t count;
    bool read = decode_map(decoder, &count);
    for (; read && count > 0; count--) {
        struct text key;
        if (!decode_text(decoder, &key))
            return false;
        if (text_is(key, "coordinates") || text_is(key, "geometries"))
            content = decoder->cursor;
        read = text_is(key, "type")     ? decode_text(decoder, &type)
               : text_is(key, "radius") ? decode_double(decoder, &shape->radius)
                                        : decode_skip(decoder, 1);
    }
    if (!read || !content.at || shape_type_named(type) == SHAPE_TYPE_COUNT)
        return false;
    const struct cursor after = decoder->cursor;
    shape->type = (hitgrid_shape_type)shape_type_named(type);
    decoder->cursor = content;
    read = decode_content(decoder, shape);
    decoder->cursor = after;
    return read;
}

static bool decode_body_field(struct decoder *decoder, struct text key, hitgrid_body *body)
{
    if (decode_nil(decoder))
        return true;
    if (text_is(key, "id"))
        return decode_id(decoder, &body->id);
    if (text_is(key, "position"))
        return decode_point(decoder, &body->position);
    if (text_is(key, "angle"))
        return decode_double(decoder, &body->angle);
    if (text_is(key, "ttl"))
        return decode_double(decoder, &body->ttl);
    if (text_is(key, "mask"))
        return decode_whole(decoder, &body->mask);
    if (text_is(key, "props"))
        return decode_encoded(decoder, &body->props);
    if (!text_is(key, "shape"))
        return decode_skip(decoder, 1);
    hitgrid_shape *shape = decoder_alloc(decoder, 1, sizeof *shape);
    body->shape = shape;
    if (shape)
        *shape = (hitgrid_shape){0};
    return shape && decode_shape(decoder, shape);
}

static bool decode_body(struct decoder *decoder, hitgrid_body *body)
{
    size_t count;
    bool read = decode_map(decoder, &count);
    *body = hitgrid_body_default(hitgrid_id_number(0));
    for (struct text key; read && count > 0; count--)
        read = decode_text(decoder, &key) && decode_body_field(decoder, key, body);
    return read;
}

bool decode_bodies(struct decoder *decoder, hitgrid_reply *reply)
{
    size_t row = 2;
    reply->count = 1;
    if (reply->form == FORM_PAGE &&
        !(decode_array(decoder, 2, &row) &&
          (decode_nil(decoder) || decode_string(decoder, &reply->cursor)) &&
          decode_array(decoder, 0, &reply->count)))
        return false;
    hitgrid_body *bodies = decoder_alloc(decoder, reply->count, sizeof *bodies);
    reply->elements = bodies;
    for (size_t i = 0; i < reply->count; i++) {
        if (!bodies || !decode_body(decoder, &bodies[i]))
            return false;
    }
    return decode_skip(decoder, row - 2);
}
