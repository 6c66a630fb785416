#include "engine/raster_rebuild.h"

#include "base/log.h"
#include "base/thread.h"
#include "engine/caches.h"
#include "sets/snapshot.h"

#define CHECK_EVERY_MS 25
#define SETTLED_AFTER_MS 50
#define OVERDUE_AFTER_MS 2000 /* A set that is read but never settles is rebuilt anyway. */
#define POSTPONE_MS 10000
#define STARVED_REST_MS 60000
/* Rasters are made larger, and so quicker, while all caches take less than this part of the cap. */
#define PLENTIFUL_SHARE 8
#define REST_FACTOR 8 /* Between a set's rebuilds, times the length of the last. */

static enum step install_raster_job(struct task *task)
{
    struct raster_refresh *refresh = task->context;
    struct set *set = task_set(task, 0);
    if (!task->on_worker && !caches_may_change(refresh->rebuild->catalogue, task_entry(task, 0)))
        return task_next(task, refresh->then);
    if (!budget_spend(&task->budget, raster_job_cost(set) + set_unshare_cost(set)))
        return STEP_WORKER;
    if (raster_job_install(refresh->job, set))
        refresh->rebuild->built++;
    return task_next(task, refresh->then);
}

static enum step build_raster_job(struct task *task)
{
    struct raster_refresh *refresh = task->context;
    if (!task->on_worker) {
        bool plentiful = refresh->rebuild->catalogue->cache_bytes < mem_cap() / PLENTIFUL_SHARE;
        refresh->spare_bytes = plentiful ? RASTER_SPARE_BYTES : 0;
        return raster_job_weight(refresh->job) > INLINE_BUDGET ? STEP_BACKGROUND : STEP_WORKER;
    }
    if (raster_job_build(refresh->job, refresh->spare_bytes, &task->budget))
        return task_write(task, refresh->name, install_raster_job);
    refresh->starved = !budget_exhausted(&task->budget);
    if (refresh->starved)
        log_warning("no memory for the raster of set %s; its queries will be slower",
                    text_quote(refresh->name).text);
    return task_next(task, refresh->then);
}

static enum step take_raster_job(struct task *task)
{
    struct raster_refresh *refresh = task->context;
    const struct set *set = task_set(task, 0);
    /* Listing the zones takes no longer than the copy that would let a writer pass. */
    task->keeps_gates = true;
    if (set && raster_job_is_due(set)) {
        if (!budget_spend(&task->budget, raster_job_cost(set)))
            return STEP_WORKER;
        refresh->job = raster_job_take(set);
    }
    return task_next(task, refresh->job ? build_raster_job : refresh->then);
}

enum step raster_refresh_begin(struct task *task, struct raster_refresh *refresh)
{
    task->context = refresh;
    return task_read(task, refresh->name, take_raster_job);
}

static void free_raster_job(void *job)
{
    raster_job_free(job);
}

void raster_refresh_end(struct raster_refresh *refresh)
{
    if (refresh->job)
        scheduler_discard(refresh->rebuild->task.scheduler, free_raster_job, refresh->job,
                          raster_job_weight(refresh->job));
    refresh->job = NULL;
}

static void check(uv_timer_t *timer);

static void check_in(struct raster_rebuild *rebuild, uint64_t delay)
{
    if (rebuild->due.first && !rebuild->busy && !rebuild->stopped)
        uv_timer_start(&rebuild->timer, check, delay, 0);
}

static void rebuilt(struct task *task)
{
    struct raster_rebuild *rebuild = CONTAINER_OF(task, struct raster_rebuild, task);
    struct entry *entry = catalogue_find(rebuild->catalogue, rebuild->refresh.name);
    uint64_t now = uv_now(rebuild->timer.loop);
    if (entry && !task->cancelled) {
        entry->schedule.not_before = now + REST_FACTOR * (now - rebuild->started_at + 1) +
                                     (rebuild->refresh.starved ? STARVED_REST_MS : 0);
        entry->schedule.due_since = now;
        entry->schedule.wanted = false;
    }
    raster_refresh_end(&rebuild->refresh);
    rebuild->busy = false;
    check_in(rebuild, 1);
}

static bool is_ripe(const struct schedule *schedule, uint64_t now)
{
    return now >= schedule->not_before &&
           (now - schedule->changed_at >= SETTLED_AFTER_MS ||
            (schedule->wanted && now - schedule->due_since >= OVERDUE_AFTER_MS));
}

static enum step begin(struct task *task)
{
    return raster_refresh_begin(task, &CONTAINER_OF(task, struct raster_rebuild, task)->refresh);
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
        rebuild->task.cancelled = false;
        rebuild->started_at = now;
        memcpy(rebuild->name, entry->name.bytes, entry->name.size);
        rebuild->refresh = (struct raster_refresh){
            .rebuild = rebuild, .name = {rebuild->name, entry->name.size}, .then = task_end};
        if (task_start(&rebuild->task, begin))
            rebuilt(&rebuild->task);
        return;
    }
    check_in(rebuild, CHECK_EVERY_MS);
}

void raster_rebuild_init(struct raster_rebuild *rebuild, struct scheduler *scheduler,
                         struct catalogue *catalogue)
{
    *rebuild = (struct raster_rebuild){.catalogue = catalogue,
                                       .task = {.scheduler = scheduler, .finished = rebuilt}};
    uv_timer_init(scheduler->loop, &rebuild->timer);
}

void raster_rebuild_schedule(struct raster_rebuild *rebuild, struct entry *entry)
{
    assert(on_loop_thread());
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
    assert(on_loop_thread());
    struct entry *entry = catalogue_find(rebuild->catalogue, name);
    if (entry && entry->schedule.due)
        entry->schedule.not_before = uv_now(rebuild->timer.loop) + POSTPONE_MS;
    if (rebuild->busy && text_equal(rebuild->refresh.name, name))
        task_cancel(&rebuild->task);
}

void raster_rebuild_stop(struct raster_rebuild *rebuild)
{
    assert(on_loop_thread());
    rebuild->stopped = true;
    task_cancel(&rebuild->task);
    uv_timer_stop(&rebuild->timer);
}

void raster_rebuild_close(struct raster_rebuild *rebuild)
{
    uv_close((uv_handle_t *)&rebuild->timer, NULL);
    task_free(&rebuild->task);
}
