/*
 * What all tasks share: the loop, two pools of threads, and the queue of tasks that are ready to go
 * on. It knows nothing of sets. Tasks ask for gates by name, and hooks say what a name stands for.
 */
#ifndef SCHED_SCHEDULER_H
#define SCHED_SCHEDULER_H

#include <stdatomic.h>

#include "proto/buffer.h"
#include "proto/text.h"
#include "sched/gate.h"
#include "sched/pool.h"

/* The work that one step may do on the loop, in budget units: about a fifth of a millisecond. */
#define INLINE_BUDGET 30000

enum access {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_CHANGE /* To write, and to read whatever the `claim` hook says depends on it. */
};

struct scheduler;
struct task;
struct view;

/* All are called on the loop. */
struct scheduler_hooks {
    /* Adds the gates that a name stands for to the ticket. Returns the name's own, or NULL. */
    struct gate *(*claim)(struct scheduler *scheduler, struct ticket *ticket, struct text name,
                          enum access access);
    /* A step has finished writing behind this gate, and still holds it. */
    void (*written)(struct scheduler *scheduler, struct gate *gate);
    /* A step has let go of this gate, which may now be freed. */
    void (*released)(struct scheduler *scheduler, struct gate *gate);
    /* A reader is about to leave the loop. Returns what it is to see behind this gate, or NULL. */
    struct view *(*open_view)(struct task *task, struct gate *gate);
    /* The reader is about to lose the gate. What it sees must stay as it is from now on. */
    void (*freeze_view)(struct view *view);
    void (*close_view)(struct view *view);
};

struct scheduler {
    uv_loop_t *loop;
    const struct scheduler_hooks *hooks;
    struct pool *workers;    /* For steps that are too long for the loop. */
    struct pool *background; /* At low priority, for long work that holds no gate. */
    struct list ready;       /* Tasks that a gate has admitted, or whose turn ran out. */
    uv_idle_t idle;          /* Runs the ready tasks. */
    uv_prepare_t turn_counter;
    uint64_t turn; /* Counts the loop's iterations. */
    /* In the loop's milliseconds: just before its latest poll for input, and the one before that.
     */
    uint64_t polled_at, polled_before;
    struct list away; /* Tasks that have been to a worker, or that wait and have a deadline. */
    uv_timer_t tick;  /* Looks after those. */
    atomic_size_t disposals;       /* Things that are still to be freed in the background. */
    atomic_size_t discarded_bytes; /* Of the buffers among them. */
    uint64_t worker_steps, relief_threads;
    uint64_t work; /* All that steps have spent, in budget units. */
};

/* Starts `threads` workers and as many background threads. Close it even if this fails. */
bool scheduler_start(struct scheduler *scheduler, uv_loop_t *loop,
                     const struct scheduler_hooks *hooks, unsigned threads);

/* After the loop has run out. Run the loop once more before closing that. */
void scheduler_close(struct scheduler *scheduler);

/* Calls `release` now; or in the background, if `weight` budget units are too much for the loop. */
void scheduler_discard(struct scheduler *scheduler, void (*release)(void *), void *garbage,
                       size_t weight);

/* Frees a buffer's bytes in the same way, and leaves it empty. */
void scheduler_discard_buffer(struct scheduler *scheduler, struct buffer *buffer);

/* For a worker that lacks memory: waits for all that to be freed, but a second at the most. */
void scheduler_await_disposals(const struct scheduler *scheduler);

#endif
