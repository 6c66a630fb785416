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

static inline void moves_copy_at(const struct moves *moves, size_t index, struct move *move)
{
    if (!moves->packed) {
        *move = moves->read[index];
        return;
    }
    const char *record = moves->packed + index * PACKED_MOVE;
    move->id.number = packed_word(record);
    move->id.text = (struct text){0};
    move->id.numeric = move->turns = true;
    move->position = (struct point){packed_double(record + 8), packed_double(record + 16)};
    move->angle = packed_double(record + 24);
}

static inline struct move moves_at(const struct moves *moves, size_t index)
{
    struct move move;
    moves_copy_at(moves, index, &move);
    return move;
}

/* False if there is no such body. */
typedef bool reach_finder(void *context, const struct id *id, struct latitudes *reach);

/* Whether the space takes them all. */
bool moves_validate(const struct moves *moves, const struct space *space, reach_finder *find,
                    void *context, struct error *error);

/* In order. Returns how many named a body of the set. */
size_t moves_apply(const struct moves *moves, struct set *set);

#endif
