/* The part of a body that a move leaves alone, as it is stored: [id, mask, vertices, props, shape].
 */
#ifndef STORE_RECORD_H
#define STORE_RECORD_H

#include "sets/body_wire.h"

void record_pack(struct buffer *out, const struct body *body);

/* Scratch space for reading many records. */
struct record_reader {
    struct sketch sketch;
    msgpack_zone zone;
};

bool record_reader_init(struct record_reader *reader);
void record_reader_free(struct record_reader *reader);

/* An unposed body, or NULL. The bytes must be ones that record_pack wrote. */
struct body *record_read(struct record_reader *reader, struct text bytes, const struct space *space,
                         struct error *error);

#endif
