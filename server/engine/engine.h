/* What all connections share: the sets, the workers and the scheduler. Loop only, but as noted. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "engine/committer.h"
#include "engine/raster_rebuild.h"
#include "engine/tokens.h"
#include "proto/buffer.h"

struct counters {
    uint64_t connections, connections_accepted, connections_refused;
    uint64_t connections_shed, buffer_bytes, auth_failures;
    uint64_t requests, errors, worker_steps;
    uint64_t watches, watches_begun;
};

struct engine {
    struct limits limits; /* Never changes, so any thread may read it. */
    size_t buffer_limit;  /* For requests being read or decoded, and replies being built or sent. */
    size_t writing_bytes; /* Of the requests whose writes have a place, which cannot be shed. */
    struct catalogue catalogue;
    struct pool *workers, *background;
    struct committer committer;
    struct tokens tokens;
    struct raster_rebuild rebuild;
    struct list expirers;
    struct list ready; /* Tasks that a gate has admitted, or whose turn ran out. */
    uv_idle_t idle;
    uv_prepare_t turn_counter;
    uint64_t turn;
    struct counters counters;
    struct method_metrics *method_metrics; /* By method; NULL unless the metrics are served. */
    atomic_uint_least64_t rasters_built;   /* Any thread. */
    uint64_t started_at;
    unsigned threads;
};

/* Starts `threads` workers and as many background threads. Call engine_close even on failure. */
bool engine_start(struct engine *engine, uv_loop_t *loop, const struct limits *limits,
                  size_t buffer_limit, unsigned threads);

/* Takes the store, and loads its sets. Runs the loop. False, having logged why, if it cannot. */
bool engine_load(struct engine *engine, struct store *store);

/* After each write to an entry, while its gate is still held. */
void engine_after_write(struct engine *engine, struct entry *entry);

/* Ends the engine's own work. The loop then runs out once the connections' tasks have ended. */
void engine_stop(struct engine *engine);

/* After the loop has run out. Run it once more before closing it. */
void engine_close(struct engine *engine);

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

/* Calls `release` now, or in the background if `weight`, in budget units, is too much for now. */
void engine_discard(struct engine *engine, void (*release)(void *), void *garbage, size_t weight);

/* Likewise, leaving the buffer empty. */
void engine_discard_buffer(struct engine *engine, struct buffer *buffer);

#endif
