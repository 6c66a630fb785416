/*
 * Applies a shared store's changes one at a time, in its order: other nodes' through a writer of
 * its own, and this node's by waking theirs. Loop only.
 */
#ifndef ENGINE_FOLLOWER_H
#define ENGINE_FOLLOWER_H

#include "engine/write.h"
#include "store/news.h"
#include "store/store.h"

struct follower {
    struct writer writer;
    struct list news, own; /* Still to be applied, in this order. */
    struct news *applying;
    bool busy;
    void (*caught_up)(struct follower *follower); /* When it stops being busy. */
    uint64_t applied, coming, end; /* Places in the order: now, once it is idle, and the last. */
    uint64_t current_at, read_at;  /* In the loop's milliseconds: when those two were the last. */
    uint64_t reloads;
};

void follower_init(struct follower *follower, struct engine *engine, const struct store *store,
                   void (*caught_up)(struct follower *));

/* While idle: takes the store's news, and applies them and then the commits put into `own`. */
void follower_take(struct follower *follower, struct store *store);

/* For a writer that has its turn, once it is done. */
void follower_end_turn(struct follower *follower, struct writer *writer);

/* How long ago this node last knew that it had applied every write. */
uint64_t follower_lag_ms(const struct follower *follower);

#endif
