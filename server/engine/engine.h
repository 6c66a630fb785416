/*
 * The state that all connections share. It belongs to the loop's thread, except where a comment
 * says otherwise. lifecycle.h starts and stops it.
 */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "engine/committer.h"
#include "engine/raster_rebuild.h"
#include "engine/tokens.h"

struct counters {
    uint64_t connections, connections_accepted, connections_refused;
    uint64_t connections_shed, buffer_bytes, auth_failures;
    uint64_t requests, errors;
    uint64_t watches, watches_begun;
};

struct engine {
    struct limits limits; /* Never changes, so any thread may read it. */
    size_t buffer_limit;  /* For requests being read or decoded, and replies being built or sent. */
    size_t writing_bytes; /* Of the requests whose writes have a place, which cannot be shed. */
    struct scheduler scheduler;
    struct catalogue catalogue;
    struct committer committer;
    struct replica *replica;
    struct tokens tokens;
    struct raster_rebuild rebuild;
    struct list expirers;
    struct counters counters;
    struct method_metrics *method_metrics; /* NULL unless the metrics are served. */
    uint64_t started_at;
    unsigned threads;
};

static inline struct engine *engine_of(struct scheduler *scheduler)
{
    return CONTAINER_OF(scheduler, struct engine, scheduler);
}

static inline struct engine *task_engine(const struct task *task)
{
    return engine_of(task->scheduler);
}

/* Whether this is a node of a cluster. Any thread. */
static inline bool engine_is_shared(const struct engine *engine)
{
    return store_is_shared(engine->committer.store);
}

/* The clock that a ttl runs by. It is the wall's, as deadlines outlast the process. Any thread. */
static inline double engine_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
