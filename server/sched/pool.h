/* Threads that run jobs for the loop. Every function here belongs to the loop's thread. */
#ifndef SCHED_POOL_H
#define SCHED_POOL_H

#include <stdbool.h>
#include <uv.h>

#include "base/list.h"

struct job {
    struct link link;
    void (*run)(struct job *job);  /* On a worker. */
    void (*done)(struct job *job); /* Then on the loop, never from within pool_submit. */
};

struct pool;

/* Jobs keep the loop running; an idle pool does not. NULL if the threads cannot start. */
struct pool *pool_start(uv_loop_t *loop, unsigned threads, bool low_priority);

/* Jobs start in the order given. */
void pool_submit(struct pool *pool, struct job *job);

/* No job may be left. Joins the threads; the loop's next run frees the pool. */
void pool_stop(struct pool *pool);

#endif
