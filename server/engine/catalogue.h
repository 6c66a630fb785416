/* The sets by name. It belongs to the loop; a worker may use `set` while its task holds the gate.
 */
#ifndef ENGINE_CATALOGUE_H
#define ENGINE_CATALOGUE_H

#include "base/names.h"
#include "proto/buffer.h"
#include "sched/task.h"
#include "sets/set.h"

/* A connection, as far as the sets and watches that last for its life are concerned. */
struct owner {
    struct list entries, watchers;
    /* Takes a notification. With none, the connection must be closed for the reason given. */
    void (*notify)(struct owner *owner, struct buffer *message, const struct error *error);
};

/* When to rebuild a set's raster, in the loop's milliseconds. */
struct schedule {
    struct link link;
    bool due;
    bool wanted; /* The set has been read since it became due. */
    uint64_t zone_changes, due_since, changed_at, not_before;
};

/* There is one for each name that has a set or is watched, or whose gates are in use. */
struct entry {
    struct name name;
    struct gate gate;
    /* Held by a write from its check to its end: shared to change bodies, else alone. */
    struct gate order;
    size_t bodies_coming; /* In the puts that hold `order`. */
    struct set *set;
    struct set *hidden; /* The cluster's set of this name, while `set` is a local one. */
    size_t counted_bodies;
    bool counted;
    bool reloaded; /* Marks the sets that a replica has just read again. */
    struct owner *owner;
    struct link link, owner_link;
    struct schedule schedule;
    struct list watchers[2]; /* By the side that this is of them. */
    struct expirer *expirer;
    char name_bytes[];
};

struct catalogue {
    struct names *names;
    struct list entries;
    size_t sets, bodies;
};

bool catalogue_init(struct catalogue *catalogue);
void catalogue_free(struct catalogue *catalogue);

struct entry *catalogue_find(struct catalogue *catalogue, struct text name);

/* Finds the entry or makes one with no set. NULL if out of memory. */
struct entry *catalogue_open(struct catalogue *catalogue, struct text name);

/* Brings the totals up to date after a write, while its gate is still held. */
void catalogue_count(struct catalogue *catalogue, struct entry *entry);

/* Frees the entry if it has no set and nothing refers to it. */
void catalogue_tidy(struct catalogue *catalogue, struct entry *entry);

/* `owner` may be NULL. */
void entry_set_owner(struct entry *entry, struct owner *owner);

static inline struct entry *entry_of(struct gate *gate)
{
    return CONTAINER_OF(gate, struct entry, gate);
}

/* The entry of a name that the task's step claimed, counting in the order of the claims; or NULL.
 */
static inline struct entry *task_entry(const struct task *task, size_t index)
{
    return task_gate(task, index) ? entry_of(task_gate(task, index)) : NULL;
}

/* Likewise its set, or NULL. */
static inline struct set *task_set(const struct task *task, size_t index)
{
    return task_entry(task, index) ? task_entry(task, index)->set : NULL;
}

#endif
