/* A body's properties: any map that JSON could hold, stored encoded. */
#ifndef SETS_PROPS_H
#define SETS_PROPS_H

#include "proto/cursor.h"
#include "proto/pack.h"

/* Whether JSON could hold the value. */
bool props_check(const msgpack_object *value, struct error *error);

/* Appends a checked value, with every float as float64. */
void props_pack(struct buffer *out, const msgpack_object *value);

/* Two numbers or two strings: negative, zero or positive. False for any other pair. */
bool props_order(const msgpack_object *a, const msgpack_object *b, int *order);

/* Whether the encoded value at the cursor equals a checked one. 1 equals 1.0. */
bool props_equal(struct cursor cursor, const msgpack_object *value);

#endif
