/* The state of one write on its way to a set. write.h and apply.h have its steps. */
#ifndef ENGINE_WRITER_H
#define ENGINE_WRITER_H

#include "engine/engine.h"
#include "engine/notifications.h"

/* Zero it, then set the task's `scheduler` and `finished`. It can make many writes in turn. */
struct writer {
    struct task task;
    struct change change;
    struct error error;
    struct owner *owner;      /* The connection that asked for it, if any. */
    struct ticket place;      /* At the `order` gate of each of its names. */
    struct entry *entries[2]; /* While it has a place. They differ only in a rename. */
    size_t bodies_coming;     /* What it has added to entry->bodies_coming. */
    size_t request_bytes;     /* Of its request, which cannot be freed until it ends. */
    bool only_if_owned;       /* It does nothing unless the set is still its owner's. */
    bool foreign;             /* Its changes are other nodes'. */
    /* Sets to which its connection has earlier writes under way. It is applied after those. */
    const struct text *earlier;
    size_t earlier_count;
    struct submission submission;
    struct notifications notifications;
    struct raster_refresh refresh;
    step_function *applied;
    char name[MAX_NAME_BYTES]; /* For a name that its entry may not outlive. */
};

static inline struct writer *writer_of(struct task *task)
{
    return CONTAINER_OF(task, struct writer, task);
}

#endif
