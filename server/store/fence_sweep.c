#include "store/fence_sweep.h"

#include "store/fence_tables.h"

/* A checkpoint is made anew after this many events, and as many more for each of its parts. */
#define EVENTS_A_PART 10000

static const struct sql list_oldest = {
    "SELECT last_seq, stored FROM events WHERE fence = $1 ORDER BY last_seq LIMIT 64", "i", "if"};
static const struct sql delete_events = {"DELETE FROM events WHERE fence = $1 AND last_seq <= $2",
                                         "ii", ""};
static const struct sql find_unnamed = {"SELECT number FROM fences WHERE name IS NULL LIMIT 1", "",
                                        "i"};
static const struct sql delete_fence = {"DELETE FROM fences WHERE number = $1", "i", ""};

/* Finds the run of the oldest rows that were stored before a time. */
struct expired {
    double before;
    uint64_t last;
    bool has_ended;
};

static void note_expired(struct store *store, void *context, const union sql_value *values)
{
    struct expired *expired = context;
    (void)store;
    expired->has_ended |= values[1].real > expired->before;
    expired->last = expired->has_ended ? expired->last : (uint64_t)values[0].integer;
}

static uint64_t last_expired(struct store *store, int64_t number, double before)
{
    struct expired expired = {.before = before};
    store->kind->query(store, &list_oldest, &(union sql_value){number}, note_expired, &expired);
    return expired.last;
}

static bool needs_checkpoint(const struct fence *fence)
{
    return fence->last - fence->checkpoint > EVENTS_A_PART * (1 + fence->checkpoint_parts);
}

static double expiry_of(const struct fence *fence)
{
    return fence->first <= fence->last ? fence->oldest + fence->retain : INFINITY;
}

double fences_next_sweep(const struct fences *fences)
{
    double next = INFINITY;
    for (const struct link *link = fences->all.first; link; link = link->next) {
        const struct fence *fence = CONTAINER_OF(link, struct fence, link);
        next = lesser(next, needs_checkpoint(fence) ? 0 : expiry_of(fence));
    }
    return next;
}

static bool sweep_fence(struct store *store, struct fence *fence)
{
    double now = store->fences.now;
    uint64_t last =
        expiry_of(fence) <= now ? last_expired(store, fence->number, now - fence->retain) : 0;
    /* What the checkpoint covers goes first, as that needs no room on the disk. */
    if (last > fence->checkpoint && fence->first <= fence->checkpoint)
        last = fence->checkpoint;
    else if (last > fence->checkpoint || (last == 0 && needs_checkpoint(fence)))
        fence_tables_write_checkpoint(store, fence);
    else if (last == 0)
        return false;
    store->kind->query(store, &delete_events, (union sql_value[]){{fence->number}, {(int64_t)last}},
                       NULL, NULL);
    return true;
}

static void take_number(struct store *store, void *number, const union sql_value *values)
{
    (void)store;
    *(int64_t *)number = values[0].integer;
}

static bool sweep_unnamed(struct store *store)
{
    int64_t number = 0;
    store->kind->query(store, &find_unnamed, NULL, take_number, &number);
    uint64_t last = number ? last_expired(store, number, INFINITY) : 0;
    if (last > 0) {
        store->kind->query(store, &delete_events, (union sql_value[]){{number}, {(int64_t)last}},
                           NULL, NULL);
    } else if (number) {
        fence_tables_delete_pairs(store, number);
        store->kind->query(store, &delete_fence, &(union sql_value){number}, NULL, NULL);
    }
    return number != 0;
}

bool fences_sweep(struct store *store)
{
    struct fences *fences = &store->fences;
    if (store->format < FORMAT_OF_TRACKS)
        return false;
    /* Another node may have swept. */
    fences->is_stale |= store_is_shared(store);
    fences_refresh(store);
    bool more = sweep_unnamed(store);
    for (struct link *link = fences->all.first; link && !store_has_failed(store); link = link->next)
        fences->is_stale |= sweep_fence(store, CONTAINER_OF(link, struct fence, link));
    more |= fences->is_stale;
    fences_refresh(store);
    return more;
}
