/*
 * Applies a shared store's changes one at a time, in its order: other nodes' through a writer of
 * its own, and this node's by waking theirs. Loop only.
 */
#ifndef ENGINE_REPLICA_H
#define ENGINE_REPLICA_H

#include "engine/write.h"
#include "store/log_entry.h"
#include "store/store.h"

struct replica {
    struct writer writer;
    struct list log, own; /* Still to be applied, in this order. */
    struct log_entry *applying;
    bool busy;
    void (*caught_up)(struct replica *replica); /* When it stops being busy. */
    uint64_t applied, coming, end; /* Places in the order: now, once it is idle, and the last. */
    uint64_t current_at, read_at;  /* In the loop's milliseconds: when those two were the last. */
    uint64_t reloads;
};

void replica_init(struct replica *replica, struct engine *engine, const struct store *store,
                  void (*caught_up)(struct replica *));

/* While idle: takes the store's log entries, and applies them and then the commits put into `own`.
 */
void replica_take(struct replica *replica, struct store *store);

/* For a writer that has its turn, once it is done. */
void replica_end_turn(struct replica *replica, struct writer *writer);

/* How long ago this node last knew that it had applied every write. */
uint64_t replica_lag_ms(const struct replica *replica);

#endif
