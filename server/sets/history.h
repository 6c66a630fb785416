/*
 * The last ticks of a set, for lag compensation.
 *
 * Each body has a trail: its states at the ticks in which it changed. A body that stands still has
 * one. The trails have a slot grid of their own, where each circle covers all of a trail, so one
 * index serves every moment. Writes only note which bodies they touch; `tick` does the rest.
 */
#ifndef SETS_HISTORY_H
#define SETS_HISTORY_H

#include "sets/set.h"

#define LAST_TICK (UINT64_C(1) << 53)

/* How a body was from one tick on. */
struct body_state {
    uint64_t tick : 63;
    /* It was put since the tick before, so it did not move here from its last state. */
    uint64_t is_new : 1;
    struct body *body; /* For all but its pose. NULL if it was not there. */
    struct point position;
    double angle;
};

struct trail {
    struct body_state *states; /* By tick. The first few may be older than any tick needs. */
    uint32_t count;
    uint32_t dropped, capacity; /* Its block starts that many states earlier. */

    struct circle circle; /* That of its slot. */
};

struct kept_tick {
    uint64_t number;
    uint32_t *items; /* The trails that got a state in it. */
    size_t count;
};

struct history {
    size_t most_ticks;
    struct kept_tick *ticks; /* The oldest first. */
    size_t tick_count, tick_capacity;
    struct set index;     /* Has a body for each trail, only for its id. */
    struct trail *trails; /* By the index's item. */
    size_t trail_capacity;
    size_t bytes; /* Of the states and the ticks' lists. */

    struct body_table touched; /* Since the last tick. */
    bool *were_put;            /* By its item. */
    size_t put_capacity;

    /* Moves are the most of the changes, so they are noted by the set's item, and need no id. */
    uint32_t *moved;
    size_t moved_count, moved_capacity;
    struct item_note {
        uint32_t trail; /* That which the item had last. */
        bool has_moved;
    } * notes;
    size_t note_capacity;
};

/* NULL if out of memory. The other functions exit if that runs out, and ignore a NULL history. */
struct history *history_new(size_t most_ticks);
struct history *history_copy(const struct history *history);
void history_free(struct history *history);
size_t history_bytes(const struct history *history);

/* After the body with this id may have changed in the set, or come or gone. */
void history_note(struct set *set, const struct id *id, bool was_put);

/* The same after a move. */
void history_note_move(struct history *history, uint32_t item);

static inline size_t history_changes(const struct history *history)
{
    return history->touched.count + history->moved_count;
}

/* What the next tick will take at the most, in bytes; and its work, in budget units. */
size_t history_tick_bytes(const struct history *history);
size_t history_tick_cost(const struct history *history);

/* Names the set's present state. The number must be above history_last. */
void history_tick(struct set *set, uint64_t number);

/* 0 before the first tick. */
static inline uint64_t history_last(const struct history *history)
{
    return history->tick_count > 0 ? history->ticks[history->tick_count - 1].number : 0;
}

#endif
