#include "read/tiled_shape.h"

#include <math.h>

#define ROUND_CORNERS 64

/*
 * Tiled turns and shifts objects on the screen. In an isometric map their own coordinates run along
 * the tiles' edges instead, but for those of tiles and text, which stand upright.
 */
struct frame {
    struct buffer *out;
    hitgrid_point origin, offset;
    double cosine, sine, iso_ratio;
    bool upright;
};

static double number_of(const struct tiled_object *object, const char *key, double otherwise)
{
    return encoded_number(tiled_member(object, key), otherwise);
}

static bool is_set(const struct tiled_object *object, const char *key)
{
    msgpack_object head = encoded_head(tiled_member(object, key));
    return head.type == MSGPACK_OBJECT_BOOLEAN && head.via.boolean;
}

static hitgrid_point place(const struct frame *frame, double x, double y)
{
    double ratio = frame->iso_ratio;
    hitgrid_point seen = ratio > 0 && !frame->upright ? hitgrid_xy((x - y) * ratio / 2, (x + y) / 2)
                                                      : hitgrid_xy(x, y);
    seen = hitgrid_xy(frame->cosine * seen.x - frame->sine * seen.y + frame->offset.x,
                      frame->sine * seen.x + frame->cosine * seen.y + frame->offset.y);
    hitgrid_point way =
        ratio > 0 ? hitgrid_xy(seen.y + seen.x / ratio, seen.y - seen.x / ratio) : seen;
    return hitgrid_xy(frame->origin.x + way.x, frame->origin.y + way.y);
}

static void pack_placed(const struct frame *frame, double x, double y)
{
    hitgrid_point p = place(frame, x, y);
    pack_xy(frame->out, p.x, p.y);
}

static void open_path(const struct frame *frame, bool closed, size_t count)
{
    pack_shape_head(frame->out, closed ? HITGRID_POLYGON : HITGRID_LINE);
    if (closed)
        pack_array(frame->out, 1);
    pack_array(frame->out, count);
}

static void pack_path(const struct frame *frame, struct text points, bool closed)
{
    struct items items = encoded_elements(points);
    open_path(frame, closed, items.left);
    while (items.left > 0) {
        struct text point = items_next(&items);
        pack_placed(frame, encoded_number(encoded_member(point, "x"), NAN),
                    encoded_number(encoded_member(point, "y"), NAN));
    }
}

/* With no width or no height it is a line, and with neither a point. */
static void pack_rectangle(const struct frame *frame, hitgrid_point min, hitgrid_point size)
{
    if (size.x == 0 && size.y == 0) {
        pack_shape_head(frame->out, HITGRID_POINT);
        pack_placed(frame, min.x, min.y);
        return;
    }
    bool has_area = size.x != 0 && size.y != 0;
    open_path(frame, has_area, has_area ? 4 : 2);
    for (int i = 0; i < 4; i += has_area ? 1 : 2)
        pack_placed(frame, min.x + (i == 1 || i == 2 ? size.x : 0), min.y + (i >= 2 ? size.y : 0));
}

/* An ellipse, or with radii that are less than half the size, a capsule. */
static void pack_round(const struct frame *frame, hitgrid_point size, hitgrid_point radii)
{
    bool keeps_circles = frame->iso_ratio == 0 || frame->sine == 0;
    if (keeps_circles && size.x == size.y) {
        pack_circle(frame->out, place(frame, radii.x, radii.y), radii.x);
    } else if (keeps_circles && radii.x == radii.y) {
        pack_shape_head(frame->out, HITGRID_CAPSULE);
        pack_array(frame->out, 2);
        pack_placed(frame, radii.x, radii.y);
        pack_placed(frame, size.x - radii.x, size.y - radii.y);
        pack_string(frame->out, "radius");
        pack_double(frame->out, radii.x);
    } else {
        open_path(frame, true, ROUND_CORNERS);
        for (int i = 0; i < ROUND_CORNERS; i++) {
            double x = cos(2 * M_PI * i / ROUND_CORNERS);
            double y = sin(2 * M_PI * i / ROUND_CORNERS);
            pack_placed(frame, (x > 0 ? size.x - radii.x : radii.x) + x * radii.x,
                        (y > 0 ? size.y - radii.y : radii.y) + y * radii.y);
        }
    }
}

static bool says(struct text text, const char *word)
{
    return memmem(text.bytes, text.size, word, strlen(word)) != NULL;
}

static void pack_tile(const struct frame *frame, const struct tiled_object *object)
{
    struct text alignment = encoded_string(encoded_member(object->tileset, "objectalignment"));
    if (alignment.size == 0 || text_is(alignment, "unspecified"))
        alignment = text_of(object->iso_ratio > 0 ? "bottom" : "bottomleft");
    hitgrid_point image = {
        encoded_number(encoded_member(object->tile, "imagewidth"),
                       encoded_number(encoded_member(object->tileset, "tilewidth"), 0)),
        encoded_number(encoded_member(object->tile, "imageheight"),
                       encoded_number(encoded_member(object->tileset, "tileheight"), 0))};
    hitgrid_point size = {number_of(object, "width", 0), number_of(object, "height", 0)};
    size = size.x == 0 && size.y == 0 ? image : size;
    hitgrid_point min = {says(alignment, "left")    ? 0
                         : says(alignment, "right") ? -size.x
                                                    : -size.x / 2,
                         says(alignment, "top")      ? 0
                         : says(alignment, "bottom") ? -size.y
                                                     : -size.y / 2};
    struct text shift = encoded_member(object->tileset, "tileoffset");
    if (image.x > 0 && image.y > 0) {
        min.x += encoded_number(encoded_member(shift, "x"), 0) * size.x / image.x;
        min.y += encoded_number(encoded_member(shift, "y"), 0) * size.y / image.y;
    }
    pack_rectangle(frame, min, size);
}

void tiled_pack_shape(const struct tiled_object *object, struct buffer *out)
{
    double degrees = fmod(number_of(object, "rotation", 0), 360);
    bool is_tile = tiled_member(object, "gid").size > 0;
    struct frame frame = {out,
                          {number_of(object, "x", 0), number_of(object, "y", 0)},
                          object->offset,
                          cos(degrees * M_PI / 180),
                          sin(degrees * M_PI / 180),
                          object->iso_ratio,
                          is_tile || tiled_member(object, "text").size > 0};
    /* So that a wall turned by a right angle is exactly upright. */
    if (fmod(degrees, 90) == 0) {
        frame.cosine = round(frame.cosine);
        frame.sine = round(frame.sine);
    }
    hitgrid_point size = {number_of(object, "width", 0), number_of(object, "height", 0)};
    double least = fmin(size.x, size.y);
    if (is_tile)
        pack_tile(&frame, object);
    else if (tiled_member(object, "polygon").size > 0)
        pack_path(&frame, tiled_member(object, "polygon"), true);
    else if (tiled_member(object, "polyline").size > 0)
        pack_path(&frame, tiled_member(object, "polyline"), false);
    else if (is_set(object, "ellipse") && least > 0)
        pack_round(&frame, size, hitgrid_xy(size.x / 2, size.y / 2));
    else if (is_set(object, "capsule") && least > 0)
        pack_round(&frame, size, hitgrid_xy(least / 2, least / 2));
    else
        pack_rectangle(&frame, hitgrid_xy(0, 0), is_set(object, "point") ? hitgrid_xy(0, 0) : size);
}
