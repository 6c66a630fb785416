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
    struct ticket place;      /* In the order of writes to each of its names. */
    struct entry *entries[2]; /* While it has that. One entry twice, except in a rename. */
    size_t bodies_coming;     /* What it has added to its entry's count of the same name. */
    size_t request_bytes;     /* What a write keeps from being freed. */
    bool only_if_owned;       /* It does nothing unless the set is still its owner's. */
    bool foreign;             /* Its changes are other nodes'. */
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
