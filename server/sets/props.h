/* Compares a body's properties, which are stored as encoded msgpack, with a filter's values. */
#ifndef SETS_PROPS_H
#define SETS_PROPS_H

#include "proto/cursor.h"

/* Two numbers or two strings: negative, zero or positive. False for any other pair. */
bool props_order(const msgpack_object *a, const msgpack_object *b, int *order);

/* Whether the encoded value at the cursor equals a checked one. 1 equals 1.0. */
bool props_equal(struct cursor cursor, const msgpack_object *value);

#endif
