/*
 * A watch, tied to two names and to the connection that hears of it.
 *
 * A watcher joins its entries first. Later it starts, in a step that reads both sets. Gates admit
 * in order, so a write that finds it started has claimed its other set too.
 */
#ifndef ENGINE_WATCHER_H
#define ENGINE_WATCHER_H

#include "engine/engine.h"
#include "sets/change.h"
#include "sets/watch.h"

enum watcher_phase {
    WATCHER_JOINED,
    WATCHER_STARTING, /* It is finding its first pairs, and writes only note what it has missed. */
    WATCHER_ACTIVE
};

/* The writes that a starting watcher has not seen. All zero is none. */
struct missed {
    struct body_table ids; /* Bodies that have nothing but an id. */
    bool everything;
    bool out_of_memory; /* So some ids are not there. */
};

struct watcher {
    /* The starting task has these two. After that, a write that holds both sets' gates does. */
    struct watch watch;
    uint64_t sequence;
    struct missed missed; /* For whoever holds both gates. */

    enum watcher_phase phase;
    uint64_t id;
    msgpack_zone *zone; /* Holds what the filter refers to. */
    size_t zone_bytes, references;
    size_t bytes; /* What it adds to its owner's and the engine's totals. */
    atomic_bool ended;
    struct engine *engine; /* These two are NULL until it has joined. */
    struct owner *owner;
    struct entry *entries[2];
    struct link link, owner_link, links[2];
};

/* Any thread. It has one reference. NULL if there is no room for it and a filter of this size. */
struct watcher *watcher_new(size_t zone_bytes);

/* Gives it an id, and the owner a reference. False if out of memory. */
bool watcher_join(struct watcher *watcher, struct engine *engine, struct owner *owner,
                  const struct text *names);

/* End one watcher, or all of a connection's. No more notifications are sent for them. */
void watcher_end(struct watcher *watcher, struct engine *engine);
void watchers_end(struct owner *owner, struct engine *engine);

void watcher_release(struct watcher *watcher, struct engine *engine);

/* Appends a notification with the events that its watch has found. */
void watcher_pack_events(struct watcher *watcher, struct buffer *out);

void watcher_note_missed(struct watcher *watcher, const struct watch_update *update);

/* Brings the totals up to date, after its pairs have changed. */
void watcher_count_bytes(struct watcher *watcher, struct engine *engine);

/* If memory is past its cap, closes the connections whose watches take the most. */
void watchers_keep_to_cap(struct engine *engine);

/* For a watch that found no memory: does the same, unless it would itself be the largest. */
bool watchers_make_room_for(const struct watcher *watcher, struct engine *engine);

/* Adds a read of each set that the entry is watched against. */
void watchers_claim(const struct entry *entry, struct ticket *ticket);

static inline struct watcher *watcher_on(struct link *link, enum side side)
{
    return CONTAINER_OF(link - side, struct watcher, links);
}

#endif
