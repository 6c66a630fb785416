/*
 * A watch, tied to two names and to the connection that hears of it.
 *
 * A watcher joins its entries first, and becomes active later, in a step that reads both. Gates
 * admit in order, so a write that finds it active has claimed its other set.
 */
#ifndef ENGINE_WATCHER_H
#define ENGINE_WATCHER_H

#include "engine/engine.h"
#include "sets/change.h"
#include "sets/watch.h"

struct watcher {
    /* For whoever reads both sets and may write one, or is about to make it active. */
    struct watch watch;
    uint64_t sequence;
    bool active;

    uint64_t id;
    msgpack_zone *zone; /* Holds what the filter refers to. */
    size_t references;
    atomic_bool ended;
    struct owner *owner; /* NULL until it has joined. */
    struct entry *entries[2];
    struct link owner_link, links[2];
};

/* Any thread. It has one reference. NULL if out of memory. */
struct watcher *watcher_new(void);

/* Gives it an id, and the owner a reference. False if out of memory. */
bool watcher_join(struct watcher *watcher, struct engine *engine, struct owner *owner,
                  const struct text *names);

/* Nothing more is heard of it. */
void watcher_end(struct watcher *watcher, struct engine *engine);
void watchers_end(struct owner *owner, struct engine *engine);

void watcher_release(struct watcher *watcher, struct engine *engine);

/* Adds a read of each set that the entry is watched against. */
void watchers_claim(const struct entry *entry, struct ticket *ticket);

static inline struct watcher *watcher_on(struct link *link, enum side side)
{
    return CONTAINER_OF(link - side, struct watcher, links);
}

#endif
