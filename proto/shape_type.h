/* The `type` of a shape on the wire. */
#ifndef PROTO_SHAPE_TYPE_H
#define PROTO_SHAPE_TYPE_H

#include "proto/text.h"

#define SHAPE_TYPE_COUNT 10

/* The server's and the library's enums both follow this order. */
static inline const char *shape_type_name(unsigned type)
{
    static const char *const names[SHAPE_TYPE_COUNT] = {
        "Point",        "MultiPoint",         "LineString", "MultiLineString", "Polygon",
        "MultiPolygon", "GeometryCollection", "Circle",     "Capsule",         "Box"};
    return names[type];
}

/* SHAPE_TYPE_COUNT if there is no such type. */
static inline unsigned shape_type_named(struct text name)
{
    unsigned type = 0;
    while (type < SHAPE_TYPE_COUNT && !text_is(name, shape_type_name(type)))
        type++;
    return type;
}

#endif
