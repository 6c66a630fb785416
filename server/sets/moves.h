/* A list of moves, checked whole before any is made. It borrows from the request. */
#ifndef SETS_MOVES_H
#define SETS_MOVES_H

#include "sets/set.h"
#include "sets/validate.h"

#define PACKED_MOVE 32

struct move {
    struct id id;
    struct point position;
    double angle;
    bool turns;
};

struct moves {
    size_t count;
    const char *packed;      /* Records, as they came; */
    const struct move *read; /* or else these. */
};

bool moves_read(struct moves *moves, const msgpack_object *value, size_t most, msgpack_zone *zone,
                struct error *error);

struct move moves_at(const struct moves *moves, size_t index);

/* False if there is no such body. */
typedef bool reach_finder(void *context, const struct id *id, struct latitudes *reach);

/* Whether the space takes them all. */
bool moves_validate(const struct moves *moves, const struct space *space, reach_finder *find,
                    void *context, struct error *error);

/* In order. Returns how many named a body of the set. */
size_t moves_apply(const struct moves *moves, struct set *set);

#endif
