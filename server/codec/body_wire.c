#include "codec/body_wire.h"

#include "codec/fields.h"
#include "codec/id_wire.h"
#include "codec/props_wire.h"
#include "codec/shape_wire.h"
#include "sets/validate.h"

enum field {
    FIELD_ID,
    FIELD_SHAPE,
    FIELD_POSITION,
    FIELD_ANGLE,
    FIELD_MASK,
    FIELD_PROPS,
    FIELD_TTL,
    FIELD_COUNT
};

static const char *const keys[FIELD_COUNT] = {"id",   "shape", "position", "angle",
                                              "mask", "props", "ttl"};

static bool read_props(struct body_reader *reader, const msgpack_object *value, struct error *error)
{
    struct buffer *props = &reader->props;
    buffer_rewind(props, 0);
    props->limit = reader->limits->of[LIMIT_PROPS_BYTES];
    if (!value)
        return true;
    if (!value_is_map(value))
        return error_set(error, STATUS_BAD_REQUEST, "props must be a map, not %s",
                         value_kind(value));
    props_pack(props, value);
    if (buffer_status(props) == STATUS_TOO_LARGE)
        return error_set(error, STATUS_TOO_LARGE, "props may take at most %zu bytes", props->limit);
    if (buffer_status(props))
        return error_no_memory(error);
    return props_check(value, error) || error_locate(error, "props");
}

static bool read_placement(struct body *body, const msgpack_object *const *fields,
                           struct error *error)
{
    struct point position = {0, 0};
    if (fields[FIELD_POSITION] && !point_read(fields[FIELD_POSITION], &position, error))
        return error_locate(error, "position");
    if (fields[FIELD_ANGLE] && !number_read(fields[FIELD_ANGLE], "angle", &body->angle, error))
        return false;
    if (fields[FIELD_TTL] && !positive_read(fields[FIELD_TTL], "ttl", &body->ttl, error))
        return false;
    body->pose = pose_of(position, body->angle);
    return mask_read(fields[FIELD_MASK], &body->mask, error);
}

static struct body *read_fields(struct body_reader *reader, const msgpack_object *value,
                                struct error *error)
{
    const msgpack_object *fields[FIELD_COUNT];
    struct id id;
    if (!fields_read(value, "key", keys, FIELD_COUNT, fields, error) ||
        !id_read(fields[FIELD_ID], &id, error) || !read_props(reader, fields[FIELD_PROPS], error))
        return NULL;
    struct body *body = body_new(&id, (struct text){reader->props.data, reader->props.size});
    if (!body) {
        error_no_memory(error);
        return NULL;
    }
    bool read = read_placement(body, fields, error);
    if (read && fields[FIELD_SHAPE]) {
        body->shape = shape_read(fields[FIELD_SHAPE], reader->space,
                                 reader->limits->of[LIMIT_VERTICES], &reader->builder, error);
        read = body->shape != NULL;
    }
    struct latitudes reach = latitudes_of(body_solid(body).shape);
    if (!read || !validate_pose(reader->space, &reach, body->pose.position, body->angle, error)) {
        body_release(body);
        return NULL;
    }
    return body;
}

static void name_culprit(const msgpack_object *value, size_t index, struct error *error)
{
    for (uint32_t i = 0; value_is_map(value) && i < value->via.map.size; i++) {
        const msgpack_object_kv *pair = &value->via.map.ptr[i];
        struct text key;
        struct id id;
        struct error ignored;
        if (value_text(&pair->key, &key) && text_is(key, "id") &&
            id_read(&pair->val, &id, &ignored)) {
            error_locate(error, "body %s", id_quote(&id).text);
            return;
        }
    }
    error_locate(error, "body at index %zu", index);
}

struct body *body_read(struct body_reader *reader, const msgpack_object *value, size_t index,
                       struct error *error)
{
    struct body *body = read_fields(reader, value, error);
    if (!body) {
        name_culprit(value, index, error);
        shape_builder_free(&reader->builder);
    }
    return body;
}

void body_reader_free(struct body_reader *reader)
{
    shape_builder_free(&reader->builder);
    buffer_free(&reader->props);
}

void body_pack_as(struct buffer *out, const struct body *body, const struct shape *world)
{
    pack_map(out, (world ? 4U : 5U + (body->shape != NULL)) + (body->ttl > 0));
    pack_string(out, keys[FIELD_ID]);
    body_pack_id(out, body);
    if (world || body->shape) {
        pack_string(out, keys[FIELD_SHAPE]);
        (world ? shape_pack_world : shape_pack)(out, world ? world : body->shape);
    }
    if (!world) {
        pack_string(out, keys[FIELD_POSITION]);
        pack_xy(out, body->pose.position.x, body->pose.position.y);
        pack_string(out, keys[FIELD_ANGLE]);
        pack_double(out, body->angle);
    }
    pack_string(out, keys[FIELD_MASK]);
    pack_uint(out, body->mask);
    pack_string(out, keys[FIELD_PROPS]);
    body_pack_props(out, body);
    if (body->ttl > 0) {
        pack_string(out, keys[FIELD_TTL]);
        pack_double(out, body->ttl);
    }
}

size_t body_pack_bound(const struct body *body)
{
    const size_t keys_and_pose = 96;
    return keys_and_pose + body->wire_id_size + body->props_size +
           (body->shape ? shape_pack_bound(body->shape) : 0);
}
