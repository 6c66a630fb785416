#include "engine/notifications.h"

#include <inttypes.h>

#include "base/thread.h"

#define WATCHER_COST 32
#define MOST_UNDELIVERED_BYTES ((size_t)1 << 20)

struct notification {
    struct watcher *watcher; /* Retained. */
    enum watch_result result;
    struct buffer message;
};

static bool is_written(const struct notifications *notifications, const struct entry *entry)
{
    return entry == notifications->written[0] || entry == notifications->written[1];
}

static void address(struct notifications *notifications, const struct entry *entry, enum side side)
{
    for (struct link *link = entry->watchers[side].first; link; link = link->next) {
        struct watcher *watcher = watcher_on(link, side);
        if (watcher->phase == WATCHER_JOINED ||
            (side == MOVERS && is_written(notifications, watcher->entries[ZONES])))
            continue;
        mem_must_reserve(&notifications->each, &notifications->capacity, notifications->count + 1,
                         sizeof *notifications->each);
        notifications->each[notifications->count++] = (struct notification){.watcher = watcher};
        watcher->references++;
    }
}

void notifications_begin(struct notifications *notifications, const struct entry *from,
                         const struct entry *to)
{
    assert(on_loop_thread());
    notifications->written[0] = from;
    notifications->written[1] = to;
    for (enum side side = ZONES; side <= MOVERS; side++) {
        address(notifications, from, side);
        if (to != from)
            address(notifications, to, side);
    }
}

bool notifications_compose(struct notifications *notifications, const struct change *change,
                           struct task *task)
{
    for (; notifications->composed < notifications->count &&
           notifications->undelivered_bytes < MOST_UNDELIVERED_BYTES;
         notifications->composed++) {
        struct notification *notification = &notifications->each[notifications->composed];
        struct watcher *watcher = notification->watcher;
        struct watch_update update = {.ids = change->touched,
                                      .id_count = change->touched_count,
                                      .only_moves = change->kind == CHANGE_MOVE};
        for (enum side side = ZONES; side <= MOVERS; side++) {
            update.sets[side] = watcher->entries[side]->set;
            update.changed[side] = is_written(notifications, watcher->entries[side]);
        }
        /* The work is the watcher's, and stops when that goes, not when the writer does. */
        if (task->on_worker)
            task->budget = (struct budget){task->budget.spent, task->budget.spent, &watcher->ended};
        if (task_should_pause(task))
            return false;
        budget_spend(&task->budget, WATCHER_COST);
        if (watcher->phase == WATCHER_STARTING) {
            if (!budget_spend(&task->budget, 32 * update.id_count))
                return false;
            watcher_note_missed(watcher, &update);
            continue;
        }
        notification->result = watch_find_events(&watcher->watch, &update, &task->budget);
        if (notification->result == WATCH_UNFINISHED && !task->on_worker)
            return false;
        if (notification->result == WATCH_FOUND && watcher->watch.event_count > 0) {
            notification->message.limit = task_engine(task)->limits.of[LIMIT_REPLY_BYTES];
            watcher_pack_events(watcher, &notification->message);
            watch_commit(&watcher->watch);
            notifications->undelivered_bytes += notification->message.capacity;
        }
    }
    return true;
}

static void deliver(struct notification *notification)
{
    const struct watcher *watcher = notification->watcher;
    enum status status = buffer_status(&notification->message);
    struct error error;
    if (notification->result == WATCH_FOUND && status == STATUS_OK) {
        if (notification->message.size > 0)
            watcher->owner->notify(watcher->owner, &notification->message, NULL);
        return;
    }
    if (status == STATUS_TOO_LARGE)
        error_set(&error, status, "its events passed the limit of %zu bytes",
                  notification->message.limit);
    else
        watch_explain(&watcher->watch, notification->result, &error);
    error_locate(&error, "watch %" PRIu64, watcher->id);
    watcher->owner->notify(watcher->owner, NULL, &error);
}

bool notifications_deliver(struct notifications *notifications, struct engine *engine)
{
    assert(on_loop_thread());
    for (; notifications->delivered < notifications->composed; notifications->delivered++) {
        struct notification *notification = &notifications->each[notifications->delivered];
        struct watcher *watcher = notification->watcher;
        if (!watcher->ended && watcher->phase == WATCHER_ACTIVE) {
            watcher_count_bytes(watcher, engine);
            deliver(notification);
        }
        scheduler_discard_buffer(&engine->scheduler, &notification->message);
    }
    notifications->undelivered_bytes = 0;
    watchers_keep_to_cap(engine);
    return notifications->composed == notifications->count;
}

void notifications_end(struct notifications *notifications, struct engine *engine)
{
    assert(on_loop_thread() && notifications->delivered == notifications->composed);
    for (size_t i = 0; i < notifications->count; i++)
        watcher_release(notifications->each[i].watcher, engine);
    notifications->count = notifications->composed = notifications->delivered = 0;
}
