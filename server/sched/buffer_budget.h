/*
 * Keeps the replies that workers build within --max-buffers. The loop counts a connection's buffers
 * only between steps, so each task has a meter, which is asked before a buffer grows on a worker.
 *
 * If there is no room, one task at a time may overdraw. It has the loop count its bytes, and waits
 * while that makes room by closing the largest holders, of which it may be one. The others wait
 * until there is room, or it is their turn to overdraw.
 */
#ifndef SCHED_BUFFER_BUDGET_H
#define SCHED_BUFFER_BUDGET_H

#include "sched/task.h"

struct buffer_meter;

struct buffer_budget {
    atomic_size_t bytes;     /* What the loop has counted, and what meters have granted since. */
    atomic_size_t uncounted; /* The second part of that. */
    size_t limit;
    struct scheduler *scheduler;
    _Atomic(struct buffer_meter *) overdrawer;
    atomic_uint_least64_t asked_at; /* When that last asked, in nanoseconds. */
    uv_async_t overdrawn;
};

struct buffer_meter {
    struct mem_meter meter;
    struct buffer_budget *budget;
    struct task *task;
    atomic_size_t uncounted;
    /* Called on the loop, while the task runs: count these bytes as the task's, and make room. */
    void (*grew)(struct buffer_meter *meter, size_t bytes);
};

void buffer_budget_init(struct buffer_budget *budget, struct scheduler *scheduler, size_t limit);

/* After the loop has run out. */
void buffer_budget_close(struct buffer_budget *budget);

/* Gives the task its meter. */
void buffer_meter_init(struct buffer_meter *meter, struct buffer_budget *budget, struct task *task,
                       void (*grew)(struct buffer_meter *meter, size_t bytes));

/* While the task runs: has the loop count what it has been granted so far. */
void buffer_meter_count(struct buffer_meter *meter);

/* When the task is back on the loop, which now counts its buffers itself. */
void buffer_meter_settle(struct buffer_meter *meter);

#endif
