/*
 * Takes writes to the store, on a thread of its own. All that queue up during one transaction share
 * the next.
 */
#ifndef ENGINE_COMMITTER_H
#define ENGINE_COMMITTER_H

#include "sched/task.h"
#include "store/store.h"

/* A commit, and the task that waits for it. */
struct submission {
    struct commit commit;
    struct task *task;
    /* Set while the task has its turn in a shared store's order. It must call this when done. */
    void (*end_turn)(struct submission *submission);
};

static inline struct submission *submission_at(struct link *link)
{
    return CONTAINER_OF(link, struct submission, commit.link);
}

/* One piece of work for the store's thread. */
enum round {
    ROUND_WRITE,
    ROUND_SWEEP, /* Deletes the rows of sets that are gone. */
    ROUND_FOLLOW /* Waits for other nodes' writes. */
};

struct committer {
    struct store *store;
    struct pool *thread, *backup_thread;
    struct job job;
    struct list waiting,
        running; /* Commits. During a round, only the store's thread touches `running`. */
    uv_timer_t timer;
    /* For a shared store: called after each round, to apply the log and then `committed`. */
    void (*apply_round)(struct committer *committer);
    struct list committed; /* This node's submissions, which wait for their turn. */
    bool applying;         /* No round begins until committer_applied. */
    enum round round;
    bool busy, stopping, probing, gathering;
    bool garbage;           /* There may be rows to sweep. */
    bool failing;           /* A transaction failed, and no later one has shown that all is well. */
    unsigned failed_rounds; /* How many rounds have failed in a row. */
    struct error cause;     /* Why the last of them failed. */
    /* While a round runs, only the store's thread touches these three. */
    bool round_wrote, round_mended;
    uint64_t round_nanoseconds;
    uint64_t commits, failures, transactions, nanoseconds;
    size_t queued;
};

/* Call committer_close even on failure. */
bool committer_start(struct committer *committer, uv_loop_t *loop);

/* Once `store` is set and loaded: clears up after the last run. */
void committer_resume(struct committer *committer);

/* Says that all that `apply_round` was given has been applied, so the next round may begin. */
void committer_applied(struct committer *committer);

/* Wakes the submission's task when its commit has ended. Tasks are woken in the order of commit. */
void committer_submit(struct committer *committer, struct submission *submission);

/* Writes that are submitted between a call with true and one with false go into one round. */
void committer_gather(struct committer *committer, bool gathering);

/* From now on it no longer sweeps or follows the cluster. Writes are still committed. */
void committer_stop(struct committer *committer);

/* After the loop has run out. Closes the store. */
void committer_close(struct committer *committer);

#endif
