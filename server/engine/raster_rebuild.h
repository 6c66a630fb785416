/* Rebuilds rasters in the background, one at a time, once a set's changes have settled. Loop only.
 */
#ifndef ENGINE_RASTER_REBUILD_H
#define ENGINE_RASTER_REBUILD_H

#include "engine/write.h"

struct raster_rebuild {
    uv_timer_t timer;
    struct list due; /* Entries, the longest unchanged first. */
    size_t due_count;
    struct writer writer;
    uint64_t started_at;
    bool busy, stopped;
};

void raster_rebuild_init(struct raster_rebuild *rebuild, struct engine *engine, uv_loop_t *loop);

/* After each write to an entry, while its gate is still held. */
void raster_rebuild_schedule(struct raster_rebuild *rebuild, struct entry *entry);

/* Leaves a set alone for a while, as a rename is about to build its raster. */
void raster_rebuild_postpone(struct raster_rebuild *rebuild, struct text name);

/* Abandons the rebuild that is running, and starts no other. */
void raster_rebuild_stop(struct raster_rebuild *rebuild);

#endif
