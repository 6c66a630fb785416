#include "engine/notices.h"

#include <inttypes.h>

#include "engine/engine.h"
#include "proto/pack.h"

#define WATCHER_COST 32

struct notice {
    struct watcher *watcher; /* Retained. */
    enum watch_result result;
    struct buffer message;
};

static bool is_written(const struct notices *notices, const struct entry *entry)
{
    return entry == notices->written[0] || entry == notices->written[1];
}

static void address(struct notices *notices, const struct entry *entry, enum side side)
{
    for (struct link *link = entry->watchers[side].first; link; link = link->next) {
        struct watcher *watcher = watcher_on(link, side);
        if (!watcher->active || (side == MOVERS && is_written(notices, watcher->entries[ZONES])))
            continue;
        mem_must_reserve(&notices->each, &notices->capacity, notices->count + 1,
                         sizeof *notices->each);
        notices->each[notices->count++] = (struct notice){.watcher = watcher};
        watcher->references++;
    }
}

void notices_address(struct notices *notices, const struct entry *from, const struct entry *to)
{
    notices->written[0] = from;
    notices->written[1] = to;
    for (enum side side = ZONES; side <= MOVERS; side++) {
        address(notices, from, side);
        if (to != from)
            address(notices, to, side);
    }
}

static void pack_notice(struct notice *notice, const struct limits *limits)
{
    struct buffer *out = &notice->message;
    out->limit = limits->of[LIMIT_REPLY_BYTES];
    pack_array(out, 3);
    pack_uint(out, MESSAGE_NOTIFICATION);
    pack_string(out, "watch");
    pack_array(out, 3);
    pack_uint(out, notice->watcher->id);
    pack_uint(out, ++notice->watcher->sequence);
    watch_pack_events(&notice->watcher->watch, true, out);
}

bool notices_compose(struct notices *notices, const struct change *change, struct task *task)
{
    for (; notices->composed < notices->count; notices->composed++) {
        struct notice *notice = &notices->each[notices->composed];
        struct watcher *watcher = notice->watcher;
        struct watch_news news = {.ids = change->touched, .id_count = change->touched_count};
        for (enum side side = ZONES; side <= MOVERS; side++) {
            news.sets[side] = watcher->entries[side]->set;
            news.changed[side] = is_written(notices, watcher->entries[side]);
        }
        /* The work is the watcher's, and stops when that goes, not when the writer does. */
        if (task->on_worker)
            task->budget = (struct budget){task->budget.spent, task->budget.spent, &watcher->ended};
        if (task_should_pause(task))
            return false;
        budget_spend(&task->budget, WATCHER_COST);
        notice->result = watch_find_events(&watcher->watch, &news, &task->budget);
        if (notice->result == WATCH_UNFINISHED && !task->on_worker)
            return false;
        if (notice->result == WATCH_FOUND && watcher->watch.event_count > 0) {
            pack_notice(notice, &task->engine->limits);
            watch_commit(&watcher->watch);
        }
    }
    return true;
}

static void deliver(struct notice *notice)
{
    const struct watcher *watcher = notice->watcher;
    enum status status = buffer_status(&notice->message);
    struct error error;
    if (notice->result == WATCH_FOUND && status == STATUS_OK) {
        if (notice->message.size > 0)
            watcher->owner->notify(watcher->owner, &notice->message, NULL);
        return;
    }
    if (status == STATUS_TOO_LARGE)
        error_set(&error, status, "its events passed the limit of %zu bytes",
                  notice->message.limit);
    else
        watch_explain(&watcher->watch, notice->result, &error);
    error_locate(&error, "watch %" PRIu64, watcher->id);
    watcher->owner->notify(watcher->owner, NULL, &error);
}

void notices_deliver(struct notices *notices, struct engine *engine)
{
    for (size_t i = 0; i < notices->count; i++) {
        struct notice *notice = &notices->each[i];
        if (!notice->watcher->ended)
            deliver(notice);
        engine_discard_buffer(engine, &notice->message);
        watcher_release(notice->watcher, engine);
    }
    notices->count = notices->composed = 0;
}
