/*
 * Keeps the rasters up to date. Once a set's changes have settled, its raster is rebuilt in the
 * background, one set at a time. A rename does the same steps at once, before its swap.
 */
#ifndef ENGINE_RASTER_REBUILD_H
#define ENGINE_RASTER_REBUILD_H

#include "engine/catalogue.h"
#include "proto/limits.h"
#include "sets/raster_job.h"

/* The state of one task's rebuild. All zero is none. */
struct raster_refresh {
    struct raster_rebuild *rebuild;
    struct text name;
    struct raster_job *job;
    size_t spare_bytes;
    bool starved; /* There was no memory for the raster. */
    step_function *then;
};

struct raster_rebuild {
    struct catalogue *catalogue;
    uv_timer_t timer;
    struct list due; /* Entries, the longest unchanged first. */
    size_t due_count;
    struct task task;
    struct raster_refresh refresh;
    char name[MAX_NAME_BYTES]; /* Of the set being rebuilt, whose entry may go meanwhile. */
    uint64_t started_at;
    bool busy, stopped;
    atomic_uint_least64_t built; /* Rasters so far. Any thread. */
};

void raster_rebuild_init(struct raster_rebuild *rebuild, struct scheduler *scheduler,
                         struct catalogue *catalogue);

/* After each write to an entry, while its gate is still held. */
void raster_rebuild_schedule(struct raster_rebuild *rebuild, struct entry *entry);

/* Leaves a set alone for a while, as a rename is about to build its raster. */
void raster_rebuild_postpone(struct raster_rebuild *rebuild, struct text name);

/* Abandons the rebuild that is running, and starts no other. */
void raster_rebuild_stop(struct raster_rebuild *rebuild);

/* After the loop has run out. */
void raster_rebuild_close(struct raster_rebuild *rebuild);

/*
 * For a step to return. Rebuilds the raster of the set refresh->name if that is due, and goes on to
 * refresh->then. Call raster_refresh_end afterwards, however the task ends.
 */
enum step raster_refresh_begin(struct task *task, struct raster_refresh *refresh);
void raster_refresh_end(struct raster_refresh *refresh);

#endif
