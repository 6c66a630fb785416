/* The one way that a change reaches a set, and the one way that a raster does. */
#ifndef ENGINE_WRITE_H
#define ENGINE_WRITE_H

#include "engine/notifications.h"
#include "sets/raster_job.h"
#include "store/commit.h"

/* A task that can write. Zero it, then set the task's engine. */
struct writer {
    struct task task;
    struct change change;
    struct error error;
    struct ticket place;      /* In the order of writes to each of its names. */
    struct entry *entries[2]; /* While it has that. One entry twice, but in a rename. */
    size_t bodies_coming;
    size_t request_bytes; /* What a write keeps from being freed. */
    bool only_if_owned;
    bool foreign;  /* Its changes are other nodes'. */
    bool has_turn; /* In a shared store's order. All later changes wait for this one. */
    struct commit commit;
    struct owner owner;
    struct notifications notifications;
    struct raster_job *job;
    bool starved; /* There was no memory for the raster. */
    step_function *refreshed, *applied;
    char name[MAX_NAME_BYTES]; /* For a name that its entry may not outlive. */
};

static inline struct writer *writer_of(struct task *task)
{
    return CONTAINER_OF(task, struct writer, task);
}

/*
 * For a step to return. Commits the prepared writer->change if that concerns the disk, applies it,
 * tells its watchers, then calls `applied`, on the loop or a worker, with either writer->error or
 * the change's result set.
 */
enum step write_change(struct writer *writer, step_function *applied);

/* Likewise, but only applies: for a change that another node has committed. */
enum step write_foreign(struct writer *writer, step_function *applied);

/* Goes on once all that any node had committed is applied here; or ends, with the error set. */
enum step write_sync(struct writer *writer, step_function *synced);

/* For a step to return. Renews the raster of the change's set if it is due, then goes on. */
enum step write_refresh(struct writer *writer, step_function *refreshed);

/* Loop only. Gives the change the entry's name. */
void write_aim_at(struct writer *writer, const struct entry *entry);

/* A first step: drops the sets that are kept for the life of writer->owner. */
enum step write_drop_owned(struct task *task);

/* Loop only, after each write, however it ended. Frees what it left, in the background if large. */
void write_clean_up(struct writer *writer);

/* Of a writer that has been cleaned up. */
void writer_free(struct writer *writer);

#endif
