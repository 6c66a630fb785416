/* Reads the names of sets and the ids of bodies. Their text is borrowed from the message. */
#ifndef CODEC_ID_WIRE_H
#define CODEC_ID_WIRE_H

#include "proto/error.h"
#include "sets/id.h"

/* Reads a set's name, or an id spelt as text. `what` starts the message. */
bool name_read(const msgpack_object *value, const char *what, struct text *name,
               struct error *error);
bool id_read(const msgpack_object *value, struct id *id, struct error *error);

/* Reads an array of ids into the zone. */
bool ids_read(const msgpack_object *value, const char *what, size_t most, msgpack_zone *zone,
              struct id **ids, size_t *count, struct error *error);

#endif
