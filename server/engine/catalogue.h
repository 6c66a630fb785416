/*
 * The sets by name. Only the loop may touch the catalogue, but a worker may use an entry's set
 * while its task holds the entry's gate.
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
    size_t watch_bytes;
    /* Sends a notification. If `message` is NULL, closes the connection with the error instead. */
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
    /* A write holds this from its check to its end. Changes to bodies share it; others do not. */
    struct gate order;
    size_t bodies_coming; /* How many bodies the puts that hold `order` may add. */
    struct set *set;
    struct set *hidden; /* The cluster's set of this name, while `set` is a local one. */
    /* What this entry adds to the catalogue's totals. */
    size_t counted_bodies, counted_cache_bytes;
    bool counted;
    bool recently_read; /* Its caches are spared once, when their turn comes to be evicted. */
    bool reloaded;      /* Marks the sets that a replica has just read again. */
    struct owner *owner;
    struct link link, owner_link, cached_link;
    struct schedule schedule;
    struct list watchers[2]; /* Those for which this set is the zones, and the movers. */
    struct expirer *expirer;
    char name_bytes[];
};

struct catalogue {
    struct names *names;
    struct list entries;
    struct list cached;   /* The entries whose sets have caches, in the order of eviction. */
    struct list listings; /* Those that are under way. */
    struct list frozen_views;
    size_t sets, bodies, cache_bytes;
    uint64_t snapshots; /* How many views have ever been frozen. */
};

/* view.h says what this is for. */
struct view {
    struct set set;
    struct set *live;          /* Until it is frozen. */
    struct snapshot *snapshot; /* From then on. */
    struct catalogue *catalogue;
    struct task *task, *waiting_writer;
    struct link link;
};

/*
 * Collects the names of all sets a few at a time, while sets come and go. Each record is a byte
 * that is 1 if the set exists, a byte of length, and the name. A name's last record counts.
 */
struct listing {
    struct link link;
    struct link *next; /* The entry to be looked at next. */
    struct buffer *records;
    size_t count;
    bool running;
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

/* The listing is kept up to date from here until listing_end, which may be called twice. */
void listing_begin(struct catalogue *catalogue, struct listing *listing, struct buffer *records);
void listing_end(struct catalogue *catalogue, struct listing *listing);

/* Goes on for as long as the budget lasts. True once the records cover all sets. */
bool listing_advance(struct listing *listing, struct budget *budget);

/* `owner` may be NULL. */
void entry_set_owner(struct entry *entry, struct owner *owner);

static inline struct entry *entry_of(struct gate *gate)
{
    return CONTAINER_OF(gate, struct entry, gate);
}

/* The entry of the step's claim number `index`, or NULL. Not for a reader on a worker. */
static inline struct entry *task_entry(const struct task *task, size_t index)
{
    return task_gate(task, index) ? entry_of(task_gate(task, index)) : NULL;
}

/* The set that the step sees behind that claim, or NULL. For any step. */
static inline struct set *task_set(const struct task *task, size_t index)
{
    if (task->view_count > 0)
        return task->views[index] ? &task->views[index]->set : NULL;
    return task_entry(task, index) ? task_entry(task, index)->set : NULL;
}

#endif
