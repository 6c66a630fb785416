/* Reads the parameters of writes: how a set is kept, moves, and bodies to put. */
#ifndef CODEC_CHANGE_WIRE_H
#define CODEC_CHANGE_WIRE_H

#include "sets/change.h"

/* What error messages call a move, a list of them, and its coordinates. */
struct move_words {
    const char *one, *many, *x, *y;
};

extern const struct move_words words_of_move, words_of_slide;

bool moves_read(struct moves *moves, const msgpack_object *value, const struct move_words *words,
                size_t most, msgpack_zone *zone, struct error *error);

/* Leaves `keep` as it is if the value is absent. */
bool keep_read(const msgpack_object *value, enum keep *keep, struct error *error);

/* Reads the bodies of a put into the change. After an error, change_free cleans up all of it. */
bool change_read_put(struct change *change, const msgpack_object *bodies,
                     const struct limits *limits, struct error *error);

/*
 * Reads the list of a put, move or delete, whichever change->kind says. The change then points into
 * `zone`, which must outlive it.
 */
bool change_read_bodies(struct change *change, const msgpack_object *list,
                        const struct limits *limits, msgpack_zone *zone, struct error *error);

#endif
