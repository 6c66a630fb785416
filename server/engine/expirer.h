/*
 * Deletes the bodies whose ttl has run out, unless a move for them may have arrived and still be
 * waiting. A set has an expirer while it has bodies with a ttl.
 */
#ifndef ENGINE_EXPIRER_H
#define ENGINE_EXPIRER_H

#include "engine/engine.h"

/* After each write to an entry, while its gate is still held. Exits if memory runs out. */
void expirer_schedule(struct engine *engine, struct entry *entry);

/* Before anyone is served. Runs the loop until what ran out while the server was down is gone. */
void expirers_catch_up(struct engine *engine);

/* After the loop has run out. */
void expirers_close(struct engine *engine);

#endif
