#include "engine/raster_rebuild.h"

#include "engine/engine.h"

#define CHECK_EVERY_MS 25
#define SETTLED_AFTER_MS 50
#define OVERDUE_AFTER_MS 2000 /* A set that is read but never settles is rebuilt anyway. */
#define POSTPONE_MS 10000
#define STARVED_REST_MS 60000
#define REST_FACTOR 8 /* Between a set's rebuilds, times the length of the last. */

static void check(uv_timer_t *timer);

static void check_in(struct raster_rebuild *rebuild, uint64_t delay)
{
    if (rebuild->due.first && !rebuild->busy && !rebuild->stopped)
        uv_timer_start(&rebuild->timer, check, delay, 0);
}

static void rebuilt(struct task *task)
{
    struct raster_rebuild *rebuild = CONTAINER_OF(task, struct raster_rebuild, writer.task);
    struct entry *entry = catalogue_find(&task->engine->catalogue, rebuild->writer.change.name);
    uint64_t now = uv_now(rebuild->timer.loop);
    if (entry && !task->cancelled) {
        entry->schedule.not_before = now + REST_FACTOR * (now - rebuild->started_at + 1) +
                                     (rebuild->writer.starved ? STARVED_REST_MS : 0);
        entry->schedule.due_since = now;
        entry->schedule.wanted = false;
    }
    write_clean_up(&rebuild->writer);
    rebuild->busy = false;
    check_in(rebuild, 1);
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
    struct raster_rebuild *rebuild = CONTAINER_OF(timer, struct raster_rebuild, timer);
    uint64_t now = uv_now(timer->loop);
    for (struct link *link = rebuild->due.first; link; link = link->next) {
        const struct entry *entry = CONTAINER_OF(link, struct entry, schedule.link);
        if (!is_ripe(&entry->schedule, now))
            continue;
        rebuild->busy = true;
        rebuild->writer.task.cancelled = false;
        rebuild->started_at = now;
        write_aim_at(&rebuild->writer, entry);
        if (task_start(&rebuild->writer.task, refresh))
            rebuilt(&rebuild->writer.task);
        return;
    }
    check_in(rebuild, CHECK_EVERY_MS);
}

void raster_rebuild_init(struct raster_rebuild *rebuild, struct engine *engine, uv_loop_t *loop)
{
    *rebuild = (struct raster_rebuild){.writer.task = {.engine = engine, .finished = rebuilt}};
    uv_timer_init(loop, &rebuild->timer);
}

void raster_rebuild_schedule(struct raster_rebuild *rebuild, struct entry *entry)
{
    struct schedule *schedule = &entry->schedule;
    bool due = entry->set && raster_job_is_due(entry->set);
    if (due == schedule->due && (!due || schedule->zone_changes == entry->set->zone_changes))
        return;
    uint64_t now = uv_now(rebuild->timer.loop);
    if (schedule->due) {
        list_remove(&rebuild->due, &schedule->link);
    } else {
        schedule->due_since = now;
        schedule->wanted = false;
    }
    rebuild->due_count = rebuild->due_count - schedule->due + due;
    schedule->due = due;
    if (!due)
        return;
    schedule->changed_at = now;
    schedule->zone_changes = entry->set->zone_changes;
    list_append(&rebuild->due, &schedule->link);
    if (!uv_is_active((uv_handle_t *)&rebuild->timer))
        check_in(rebuild, SETTLED_AFTER_MS);
}

void raster_rebuild_postpone(struct raster_rebuild *rebuild, struct text name)
{
    struct entry *entry = catalogue_find(&rebuild->writer.task.engine->catalogue, name);
    if (entry && entry->schedule.due)
        entry->schedule.not_before = uv_now(rebuild->timer.loop) + POSTPONE_MS;
    if (rebuild->busy && text_equal(rebuild->writer.change.name, name))
        rebuild->writer.task.cancelled = true;
}

void raster_rebuild_stop(struct raster_rebuild *rebuild)
{
    rebuild->stopped = true;
    rebuild->writer.task.cancelled = true;
    uv_timer_stop(&rebuild->timer);
}
