/*
 * What one write has to tell its watchers. All three stages run under the write's gates, so that
 * each watch hears of writes in their order. All zero is empty.
 */
#ifndef ENGINE_NOTIFICATIONS_H
#define ENGINE_NOTIFICATIONS_H

#include "engine/watcher.h"

struct notifications {
    const struct entry *written[2];
    struct notification *each;
    size_t count, capacity, composed;
};

/* `to` is `from` but in a rename. Exits if memory runs out. */
void notifications_begin(struct notifications *notifications, const struct entry *from,
                         const struct entry *to);

/* For the change that was applied. False if the task must go on at a worker first. */
bool notifications_compose(struct notifications *notifications, const struct change *change,
                           struct task *task);

/* Leaves it empty, also if nothing was composed. */
void notifications_deliver(struct notifications *notifications, struct engine *engine);

#endif
