/* Deletes the bodies whose ttl has run out. A set has a reaper while it has such bodies. Loop only.
 */
#ifndef ENGINE_REAPER_H
#define ENGINE_REAPER_H

#include "engine/engine.h"

/* After each write to an entry, while its gate is still held. Exits if memory runs out. */
void reaper_notice(struct engine *engine, struct entry *entry);

/* Before anyone is served. Runs the loop until what ran out while the server was down is gone. */
void reapers_catch_up(struct engine *engine);

/* After the loop has run out. */
void reapers_close(struct engine *engine);

#endif
