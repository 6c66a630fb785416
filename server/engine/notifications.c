#include "engine/notifications.h"

#include <inttypes.h>

#include "base/thread.h"
#include "codec/watch_wire.h"
#include "proto/pack.h"

#define WATCHER_COST 32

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
        if (!watcher->active ||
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

static void pack_notification(struct notification *notification, const struct limits *limits)
{
    struct buffer *out = &notification->message;
    out->limit = limits->of[LIMIT_REPLY_BYTES];
    pack_array(out, 3);
    pack_uint(out, MESSAGE_NOTIFICATION);
    pack_string(out, "watch");
    pack_array(out, 3);
    pack_uint(out, notification->watcher->id);
    pack_uint(out, ++notification->watcher->sequence);
    watch_pack_events(&notification->watcher->watch, true, out);
}

bool notifications_compose(struct notifications *notifications, const struct change *change,
                           struct task *task)
{
    for (; notifications->composed < notifications->count; notifications->composed++) {
        struct notification *notification = &notifications->each[notifications->composed];
        struct watcher *watcher = notification->watcher;
        struct watch_update update = {.ids = change->touched, .id_count = change->touched_count};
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
        notification->result = watch_find_events(&watcher->watch, &update, &task->budget);
        if (notification->result == WATCH_UNFINISHED && !task->on_worker)
            return false;
        if (notification->result == WATCH_FOUND && watcher->watch.event_count > 0) {
            pack_notification(notification, &task_engine(task)->limits);
            watch_commit(&watcher->watch);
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

void notifications_deliver(struct notifications *notifications, struct engine *engine)
{
    assert(on_loop_thread());
    for (size_t i = 0; i < notifications->count; i++) {
        struct notification *notification = &notifications->each[i];
        if (!notification->watcher->ended)
            deliver(notification);
        scheduler_discard_buffer(&engine->scheduler, &notification->message);
        watcher_release(notification->watcher, engine);
    }
    notifications->count = notifications->composed = 0;
}
