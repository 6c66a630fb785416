/*
 * Lets consecutive writes of one connection share a commit.
 *
 * When a put, move or delete is about to go to the disk, the calls behind it are looked at: the
 * rest of its batch, or the requests that have arrived. As long as those are small writes of the
 * same sort, each is started too, with a writer of its own. When all have ended, the calls are
 * answered in their turn from the outcomes that were kept.
 */
#ifndef METHODS_WRITE_GROUP_H
#define METHODS_WRITE_GROUP_H

#include "sched/task.h"

/* All zero is none. */
struct write_group {
    struct write_outcome *outcomes;
    size_t count, capacity;
    size_t running, answered;
};

/*
 * For a call's step on the loop, with its change prepared. False if the write must go alone.
 * Otherwise the step must return STEP_WAIT, and the call then goes on to its reply.
 */
bool write_group_start(struct task *task);

/* Whether the connection's next call is a write that has been carried out already. */
static inline bool write_group_has_outcome(const struct write_group *group)
{
    return group->answered < group->count;
}

/* A step that answers such a call. */
enum step write_group_reply(struct task *task);

void write_group_free(struct write_group *group);

#endif
