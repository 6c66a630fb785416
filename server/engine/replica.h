/*
 * Applies a shared store's changes one at a time, in its order: other nodes' through a writer of
 * its own, and this node's by waking theirs.
 */
#ifndef ENGINE_REPLICA_H
#define ENGINE_REPLICA_H

#include "engine/write.h"
#include "store/log_entry.h"
#include "store/store.h"

struct replica {
    struct writer writer;
    struct list log; /* Other nodes' entries that are still to be applied. */
    struct log_entry *applying;
    /* The cluster numbers its writes. These are three such numbers. */
    uint64_t applied; /* The last that has been applied. */
    uint64_t coming;  /* The last that has been read, and is being applied. */
    uint64_t end;     /* The last that is known to be committed. */
    /* In the loop's milliseconds. */
    uint64_t current_at; /* When `applied` was last known to be the end. */
    uint64_t read_at;    /* When `coming` was. */
    uint64_t reloads;
};

/* Once the store is loaded. Sets engine->replica, and has the committer feed it. */
void replica_start(struct engine *engine);

/* NULL is ignored. */
void replica_free(struct replica *replica);

/* How long ago this node last knew that it had applied every write. */
uint64_t replica_lag_ms(const struct replica *replica);

#endif
