#include "engine/watcher.h"

#include "base/thread.h"

#define FILTER_ZONE 256
#define PAIR_WEIGHT 32

struct watcher *watcher_new(void)
{
    struct watcher *watcher = mem_alloc(sizeof *watcher);
    msgpack_zone *zone = watcher ? msgpack_zone_new(FILTER_ZONE) : NULL;
    if (!zone) {
        mem_free(watcher);
        return NULL;
    }
    *watcher = (struct watcher){.zone = zone, .references = 1};
    return watcher;
}

bool watcher_join(struct watcher *watcher, struct engine *engine, struct owner *owner,
                  const struct text *names)
{
    assert(on_loop_thread());
    struct entry *zones = catalogue_open(&engine->catalogue, names[ZONES]);
    struct entry *movers = zones ? catalogue_open(&engine->catalogue, names[MOVERS]) : NULL;
    if (!movers) {
        if (zones)
            catalogue_tidy(&engine->catalogue, zones);
        return false;
    }
    watcher->entries[ZONES] = zones;
    watcher->entries[MOVERS] = movers;
    list_append(&zones->watchers[ZONES], &watcher->links[ZONES]);
    list_append(&movers->watchers[MOVERS], &watcher->links[MOVERS]);
    list_append(&owner->watchers, &watcher->owner_link);
    watcher->owner = owner;
    watcher->references++;
    watcher->id = ++engine->counters.watches_begun;
    engine->counters.watches++;
    return true;
}

void watcher_end(struct watcher *watcher, struct engine *engine)
{
    assert(on_loop_thread());
    if (!watcher->owner || watcher->ended)
        return;
    watcher->ended = true;
    for (enum side side = ZONES; side <= MOVERS; side++) {
        list_remove(&watcher->entries[side]->watchers[side], &watcher->links[side]);
        catalogue_tidy(&engine->catalogue, watcher->entries[side]);
    }
    list_remove(&watcher->owner->watchers, &watcher->owner_link);
    engine->counters.watches--;
    watcher_release(watcher, engine);
}

void watchers_end(struct owner *owner, struct engine *engine)
{
    for (struct link *link = owner->watchers.first; link;) {
        struct watcher *watcher = CONTAINER_OF(link, struct watcher, owner_link);
        link = link->next;
        watcher_end(watcher, engine);
    }
}

static void free_watcher(void *garbage)
{
    struct watcher *watcher = garbage;
    watch_free(&watcher->watch);
    msgpack_zone_free(watcher->zone);
    mem_free(watcher);
}

void watcher_release(struct watcher *watcher, struct engine *engine)
{
    assert(on_loop_thread());
    if (--watcher->references == 0)
        scheduler_discard(&engine->scheduler, free_watcher, watcher,
                          PAIR_WEIGHT * watcher->watch.pair_count);
}

void watchers_claim(const struct entry *entry, struct ticket *ticket)
{
    assert(on_loop_thread());
    for (enum side side = ZONES; side <= MOVERS; side++) {
        for (struct link *link = entry->watchers[side].first; link; link = link->next)
            ticket_claim(ticket, &watcher_on(link, side)->entries[!side]->gate, false);
    }
}
