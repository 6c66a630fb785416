/* Puts the engine's parts together, and takes them apart again in order. */
#ifndef ENGINE_LIFECYCLE_H
#define ENGINE_LIFECYCLE_H

#include "engine/engine.h"

/* Starts `threads` workers and as many background threads. Call engine_close even on failure. */
bool engine_start(struct engine *engine, uv_loop_t *loop, const struct limits *limits,
                  size_t buffer_limit, unsigned threads);

/* Takes the store, and loads its sets. Runs the loop. False, having logged why, if it cannot. */
bool engine_load(struct engine *engine, struct store *store);

/* Ends the engine's own work. The loop then runs out once the connections' tasks have ended. */
void engine_stop(struct engine *engine);

/* After the loop has run out. Run it once more before closing it. */
void engine_close(struct engine *engine);

#endif
