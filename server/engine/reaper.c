#include "engine/reaper.h"

/* Rounds grow while more is due, so that expiry keeps up with puts of any size. */
#define FIRST_ROUND 256
#define LARGEST_ROUND ((size_t)1 << 17)
#define RETRY_SECONDS 1
#define LONGEST_SLEEP_SECONDS 60 /* The clock may be set forward meanwhile. */

struct reaper {
    uv_timer_t timer;
    struct link link;
    struct entry *entry;
    double due; /* As of the last write. */
    size_t round;
    bool busy;
    struct writer writer;
};

static enum step reap(struct task *task);

static enum step reap_again(struct task *task)
{
    return task_next(task, reap);
}

static enum step reap(struct task *task)
{
    struct reaper *reaper = CONTAINER_OF(task, struct reaper, writer.task);
    struct writer *writer = &reaper->writer;
    write_clean_up(writer);
    bool failed = writer->error.status != STATUS_OK;
    if (failed || reaper->due > engine_seconds() ||
        !change_prepare_expire(&writer->change, reaper->round, &writer->error))
        return STEP_DONE;
    reaper->round *= reaper->round < LARGEST_ROUND ? 2 : 1;
    write_aim_at(writer, reaper->entry);
    return write_change(writer, reap_again);
}

static void closed(uv_handle_t *timer)
{
    struct reaper *reaper = CONTAINER_OF(timer, struct reaper, timer);
    writer_free(&reaper->writer);
    mem_free(reaper);
}

static void retire(struct reaper *reaper)
{
    reaper->entry->reaper = NULL;
    list_remove(&reaper->writer.task.engine->reapers, &reaper->link);
    uv_close((uv_handle_t *)&reaper->timer, closed);
}

static void wake(uv_timer_t *timer);

static void rest(struct reaper *reaper)
{
    if (reaper->due == INFINITY) {
        retire(reaper);
        return;
    }
    double least = reaper->writer.error.status == STATUS_OK ? 0 : RETRY_SECONDS;
    double seconds = clamp(reaper->due - engine_seconds(), least, LONGEST_SLEEP_SECONDS);
    uv_timer_start(&reaper->timer, wake, 1 + (uint64_t)(1000 * seconds), 0);
}

static void reaped(struct task *task)
{
    struct reaper *reaper = CONTAINER_OF(task, struct reaper, writer.task);
    reaper->busy = false;
    rest(reaper);
    catalogue_tidy(&task->engine->catalogue, reaper->entry);
}

static void wake(uv_timer_t *timer)
{
    struct reaper *reaper = CONTAINER_OF(timer, struct reaper, timer);
    reaper->busy = true;
    reaper->round = FIRST_ROUND;
    reaper->writer.error.status = STATUS_OK;
    if (task_start(&reaper->writer.task, reap))
        reaped(&reaper->writer.task);
}

void reaper_notice(struct engine *engine, struct entry *entry)
{
    double due = entry->set ? expiry_next(&entry->set->expiry) : INFINITY;
    struct reaper *reaper = entry->reaper;
    if (due == (reaper ? reaper->due : INFINITY))
        return;
    if (!reaper) {
        reaper = entry->reaper = mem_must_resize(NULL, 1, sizeof *reaper);
        *reaper =
            (struct reaper){.entry = entry, .writer.task = {.engine = engine, .finished = reaped}};
        uv_timer_init(engine->idle.loop, &reaper->timer);
        uv_unref((uv_handle_t *)&reaper->timer);
        list_append(&engine->reapers, &reaper->link);
    }
    reaper->due = due;
    if (!reaper->busy)
        rest(reaper);
}

void reapers_catch_up(struct engine *engine)
{
    uv_loop_t *loop = engine->idle.loop;
    double now = engine_seconds();
    for (const struct link *link = engine->catalogue.entries.first; link; link = link->next) {
        const struct entry *entry = CONTAINER_OF(link, struct entry, link);
        if (entry->reaper && !entry->reaper->busy && entry->reaper->due <= now) {
            uv_timer_stop(&entry->reaper->timer);
            wake(&entry->reaper->timer);
        }
        /* The time limit is for bodies that keep running out. */
        while (entry->reaper && entry->reaper->busy &&
               engine_seconds() < now + LONGEST_SLEEP_SECONDS)
            uv_run(loop, UV_RUN_ONCE);
    }
}

void reapers_close(struct engine *engine)
{
    while (engine->reapers.first)
        retire(CONTAINER_OF(engine->reapers.first, struct reaper, link));
}
