/*
 * What a reader on a worker sees of a set. While the reader holds the set's gate, a view is only a
 * copy of the set's header. If a writer comes to wait, the view is frozen: it gets a snapshot, and
 * the reader goes on with that while the set changes.
 */
#ifndef ENGINE_VIEW_H
#define ENGINE_VIEW_H

#include "engine/catalogue.h"

/* For the scheduler's hooks. */
struct view *view_open(struct catalogue *catalogue, struct task *task, struct gate *gate);
void view_freeze(struct view *view);
void view_close(struct view *view);

/* For a step that holds the set's write gate: brings set->shares_bodies up to date. */
void views_review(struct catalogue *catalogue, struct set *set);

/*
 * For a step that holds the set's write gate, and will move up to `moves` of its bodies. If the
 * copies that this takes do not fit in memory, the frozen readers are ended with `no_memory`. It
 * then returns false, and the step must return STEP_WAIT to be called again.
 */
bool views_make_way(struct catalogue *catalogue, struct task *writer, struct set *set,
                    size_t moves);

#endif
