/* The last part of a write: changing the sets under their gates, and telling their watchers. */
#ifndef ENGINE_APPLY_H
#define ENGINE_APPLY_H

#include "engine/writer.h"

/* A writer's step. It goes on to writer->applied, at once if the writer has an error. */
enum step claim_and_apply(struct task *task);

#endif
