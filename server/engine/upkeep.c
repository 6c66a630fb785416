#include "engine/upkeep.h"

#include "engine/engine.h"

#define CHECK_EVERY_MS 25
#define SETTLED_AFTER_MS 50
#define OVERDUE_AFTER_MS 2000 /* A set that is read but never settles is rebuilt anyway. */
#define STAND_BACK_MS 10000
#define STARVED_REST_MS 60000
#define REST_FACTOR 8 /* Between a set's rebuilds, times the length of the last. */

static void check(uv_timer_t *timer);

static void check_in(struct upkeep *upkeep, uint64_t delay)
{
    if (upkeep->due.first && !upkeep->busy && !upkeep->stopped)
        uv_timer_start(&upkeep->timer, check, delay, 0);
}

static void rebuilt(struct task *task)
{
    struct upkeep *upkeep = CONTAINER_OF(task, struct upkeep, writer.task);
    struct entry *entry = catalogue_find(&task->engine->catalogue, upkeep->writer.change.name);
    uint64_t now = uv_now(upkeep->timer.loop);
    if (entry && !task->cancelled) {
        entry->schedule.not_before = now + REST_FACTOR * (now - upkeep->started_at + 1) +
                                     (upkeep->writer.starved ? STARVED_REST_MS : 0);
        entry->schedule.due_since = now;
        entry->schedule.wanted = false;
    }
    write_clean_up(&upkeep->writer);
    upkeep->busy = false;
    check_in(upkeep, 1);
}

static bool is_ripe(const struct schedule *schedule, uint64_t now)
{
    return now >= schedule->not_before &&
           (now - schedule->changed_at >= SETTLED_AFTER_MS ||
            (schedule->wanted && now - schedule->due_since >= OVERDUE_AFTER_MS));
}

static enum step refresh(struct task *task)
{
    return write_refresh(writer_of(task), task_end);
}

static void check(uv_timer_t *timer)
{
    struct upkeep *upkeep = CONTAINER_OF(timer, struct upkeep, timer);
    uint64_t now = uv_now(timer->loop);
    for (struct link *link = upkeep->due.first; link; link = link->next) {
        const struct entry *entry = CONTAINER_OF(link, struct entry, schedule.link);
        if (!is_ripe(&entry->schedule, now))
            continue;
        upkeep->busy = true;
        upkeep->writer.task.cancelled = false;
        upkeep->started_at = now;
        write_aim_at(&upkeep->writer, entry);
        if (task_start(&upkeep->writer.task, refresh))
            rebuilt(&upkeep->writer.task);
        return;
    }
    check_in(upkeep, CHECK_EVERY_MS);
}

void upkeep_init(struct upkeep *upkeep, struct engine *engine, uv_loop_t *loop)
{
    *upkeep = (struct upkeep){.writer.task = {.engine = engine, .finished = rebuilt}};
    uv_timer_init(loop, &upkeep->timer);
}

void upkeep_notice(struct upkeep *upkeep, struct entry *entry)
{
    struct schedule *schedule = &entry->schedule;
    bool due = entry->set && draft_is_due(entry->set);
    if (due == schedule->due && (!due || schedule->zone_changes == entry->set->zone_changes))
        return;
    uint64_t now = uv_now(upkeep->timer.loop);
    if (schedule->due) {
        list_remove(&upkeep->due, &schedule->link);
    } else {
        schedule->due_since = now;
        schedule->wanted = false;
    }
    upkeep->due_count = upkeep->due_count - schedule->due + due;
    schedule->due = due;
    if (!due)
        return;
    schedule->changed_at = now;
    schedule->zone_changes = entry->set->zone_changes;
    list_append(&upkeep->due, &schedule->link);
    if (!uv_is_active((uv_handle_t *)&upkeep->timer))
        check_in(upkeep, SETTLED_AFTER_MS);
}

void upkeep_stand_back(struct upkeep *upkeep, struct text name)
{
    struct entry *entry = catalogue_find(&upkeep->writer.task.engine->catalogue, name);
    if (entry && entry->schedule.due)
        entry->schedule.not_before = uv_now(upkeep->timer.loop) + STAND_BACK_MS;
    if (upkeep->busy && text_equal(upkeep->writer.change.name, name))
        upkeep->writer.task.cancelled = true;
}

void upkeep_stop(struct upkeep *upkeep)
{
    upkeep->stopped = true;
    upkeep->writer.task.cancelled = true;
    uv_timer_stop(&upkeep->timer);
}
