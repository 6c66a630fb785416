/*
 * What one write has to tell its watchers. All three stages run under the write's gates, so that
 * each watch hears of writes in their order. All zero is empty.
 */
#ifndef ENGINE_NOTICES_H
#define ENGINE_NOTICES_H

#include "engine/watcher.h"

struct notices {
    const struct entry *written[2];
    struct notice *each;
    size_t count, capacity, composed;
};

/* Loop only. `to` is `from` but in a rename. Exits if memory runs out. */
void notices_address(struct notices *notices, const struct entry *from, const struct entry *to);

/* For the change that was applied. False if the task must go on at a worker first. */
bool notices_compose(struct notices *notices, const struct change *change, struct task *task);

/* Loop only. Leaves it empty, also if nothing was composed. */
void notices_deliver(struct notices *notices, struct engine *engine);

#endif
