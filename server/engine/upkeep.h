/* Rebuilds rasters in the background, one at a time, once a set's changes have settled. Loop only.
 */
#ifndef ENGINE_UPKEEP_H
#define ENGINE_UPKEEP_H

#include "engine/write.h"

struct upkeep {
    uv_timer_t timer;
    struct list due; /* Entries, the longest unchanged first. */
    size_t due_count;
    struct writer writer;
    uint64_t started_at;
    bool busy, stopped;
};

void upkeep_init(struct upkeep *upkeep, struct engine *engine, uv_loop_t *loop);

/* After each write to an entry, while its gate is still held. */
void upkeep_notice(struct upkeep *upkeep, struct entry *entry);

/* Leaves a set alone for a while, as a rename is about to build its raster. */
void upkeep_stand_back(struct upkeep *upkeep, struct text name);

/* Abandons the rebuild that is running, and starts no other. */
void upkeep_stop(struct upkeep *upkeep);

#endif
