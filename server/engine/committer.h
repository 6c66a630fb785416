/*
 * Takes writes to the store, on a thread of its own. All that queue up during one transaction share
 * the next. Loop only.
 */
#ifndef ENGINE_COMMITTER_H
#define ENGINE_COMMITTER_H

#include "engine/replica.h"

enum round {
    ROUND_WRITE,
    ROUND_SWEEP, /* Deletes the rows of sets that are gone. */
    ROUND_FOLLOW /* Waits for other nodes' writes. */
};

struct committer {
    struct store *store;
    struct pool *thread, *backup_thread;
    struct job job;
    struct list waiting, running; /* Commits. The second is the thread's while it is busy. */
    uv_timer_t timer;
    struct replica replica; /* For a shared store. No round begins while it is busy. */
    enum round round;
    bool busy, stopping, probing;
    bool garbage;           /* There may be rows to sweep. */
    bool failing;           /* A transaction failed, and none has shown since that all is well. */
    unsigned failed_rounds; /* Rounds that failed in a row, */
    struct error cause;     /* and why the last did. */
    bool round_wrote, round_mended; /* The thread's, like the next. */
    uint64_t round_nanoseconds;
    uint64_t commits, failures, transactions, nanoseconds;
    size_t queued;
};

/* Call committer_close even on failure. */
bool committer_start(struct committer *committer, uv_loop_t *loop);

/* Once `store` is set and loaded: clears up after the last run. */
void committer_resume(struct committer *committer, struct engine *engine);

/* Wakes the writer's task when its commit has ended. Tasks are woken in the order of commit. */
void committer_submit(struct committer *committer, struct writer *writer);

/* From now on it only writes. */
void committer_stop(struct committer *committer);

/* After the loop has run out. Closes the store. */
void committer_close(struct committer *committer);

#endif
