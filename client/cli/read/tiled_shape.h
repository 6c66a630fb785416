/* Where a Tiled object lies. */
#ifndef READ_TILED_SHAPE_H
#define READ_TILED_SHAPE_H

#include "encoded.h"
#include "read/feature.h"

/* All but `own` may be empty. */
struct tiled_object {
    struct text own, template;
    struct text tileset, tile; /* Of a tile object. */
    hitgrid_point offset;      /* Of its layer and groups, on the screen. */
    double iso_ratio;          /* A tile's width over its height in an isometric map; else 0. */
};

/* A member of the object itself, or else of its template. */
static inline struct text tiled_member(const struct tiled_object *object, const char *key)
{
    struct text own = encoded_member(object->own, key);
    return own.size > 0 ? own : encoded_member(object->template, key);
}

/* Packs the object's shape, in the map's coordinates. */
void tiled_pack_shape(const struct tiled_object *object, struct buffer *out);

#endif
