/* Writes bodies and their shapes. Whether they make sense as geometry is the server's to say. */
#include "proto/shape_type.h"
#include "request.h"

/* Deeper collections would pass the server's limit on nesting, and it would hang up. */
#define MAX_NESTING 12

static void put_points(hitgrid *client, const hitgrid_shape *shape)
{
    size_t count = request_array(client, shape->points, shape->point_count);
    for (size_t i = 0; i < count; i++)
        pack_xy(&client->output, shape->points[i].x, shape->points[i].y);
}

static void put_parts(hitgrid *client, const hitgrid_shape *shape,
                      void (*put_part)(hitgrid *, const hitgrid_shape *))
{
    size_t count = request_array(client, shape->parts, shape->part_count);
    for (size_t i = 0; i < count; i++)
        put_part(client, &shape->parts[i]);
}

static void put_polygon(hitgrid *client, const hitgrid_shape *shape)
{
    if (shape->part_count > 0) {
        request_require(client, shape->point_count == 0,
                        "a polygon takes either points or parts, not both");
        put_parts(client, shape, put_points);
    } else {
        pack_array(&client->output, 1);
        put_points(client, shape);
    }
}

static void put_coordinates(hitgrid *client, const hitgrid_shape *shape)
{
    switch (shape->type) {
    case HITGRID_POINT:
    case HITGRID_CIRCLE:
        if (request_require(client, shape->points && shape->point_count == 1,
                            "a point or circle takes one point"))
            pack_xy(&client->output, shape->points->x, shape->points->y);
        break;
    case HITGRID_POLYGON:
        put_polygon(client, shape);
        break;
    case HITGRID_MULTI_LINE:
        put_parts(client, shape, put_points);
        break;
    case HITGRID_MULTI_POLYGON:
        put_parts(client, shape, put_polygon);
        break;
    default:
        put_points(client, shape);
    }
}

static void put_shape(hitgrid *client, const hitgrid_shape *shape, unsigned nesting)
{
    struct buffer *out = &client->output;
    if (!request_require(client, (unsigned)shape->type < SHAPE_TYPE_COUNT, "unknown shape type") ||
        !request_require(client, nesting < MAX_NESTING, "collections are nested too deeply"))
        return;
    bool round = shape->type == HITGRID_CIRCLE || shape->type == HITGRID_CAPSULE;
    pack_map(out, round ? 3 : 2);
    pack_string(out, "type");
    pack_string(out, shape_type_name(shape->type));
    if (round) {
        pack_string(out, "radius");
        pack_double(out, shape->radius);
    }
    if (shape->type != HITGRID_COLLECTION) {
        pack_string(out, "coordinates");
        put_coordinates(client, shape);
        return;
    }
    pack_string(out, "geometries");
    size_t count = request_array(client, shape->parts, shape->part_count);
    for (size_t i = 0; i < count && !client->misuse; i++)
        put_shape(client, &shape->parts[i], nesting + 1);
}

void request_shape(hitgrid *client, const hitgrid_shape *shape)
{
    if (request_require(client, shape != NULL, "a shape is NULL"))
        put_shape(client, shape, 0);
}

void request_body(hitgrid *client, const hitgrid_body *body)
{
    struct buffer *out = &client->output;
    bool placed = body->position.x != 0 || body->position.y != 0;
    bool turned = body->angle != 0;
    bool masked = body->mask != 1;
    pack_map(out, 1U + (body->shape != NULL) + placed + turned + masked + (body->props.size > 0) +
                      (body->ttl != 0));
    pack_string(out, "id");
    request_id(client, body->id);
    if (body->shape) {
        pack_string(out, "shape");
        request_shape(client, body->shape);
    }
    if (placed) {
        pack_string(out, "position");
        pack_xy(out, body->position.x, body->position.y);
    }
    if (turned) {
        pack_string(out, "angle");
        pack_double(out, body->angle);
    }
    if (masked) {
        pack_string(out, "mask");
        pack_uint(out, body->mask);
    }
    if (body->ttl != 0) {
        pack_string(out, "ttl");
        pack_double(out, body->ttl);
    }
    if (body->props.size > 0) {
        pack_string(out, "props");
        request_encoded(client, body->props, MSGPACK_OBJECT_MAP);
    }
}
