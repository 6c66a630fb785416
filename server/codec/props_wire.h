/* Checks a body's properties, and encodes them as they are stored. */
#ifndef CODEC_PROPS_WIRE_H
#define CODEC_PROPS_WIRE_H

#include "proto/pack.h"

/* Whether JSON could hold the value. */
bool props_check(const msgpack_object *value, struct error *error);

/* Appends a checked value, with every float as float64. */
void props_pack(struct buffer *out, const msgpack_object *value);

#endif
