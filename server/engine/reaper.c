#include "engine/reaper.h"

/* Rounds grow while more is due, so that expiry keeps up with puts of any size. */
#define FIRST_ROUND 256
#define LARGEST_ROUND ((size_t)1 << 20)
#define LONGEST_SLEEP_SECONDS 3600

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
    if (reaper->due > engine_seconds() ||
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
    double seconds = clamp(reaper->due - engine_seconds(), 0, LONGEST_SLEEP_SECONDS);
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
        reaper = entry->reaper = mem_must(mem_alloc(sizeof *reaper));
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

void reapers_close(struct engine *engine)
{
    while (engine->reapers.first)
        retire(CONTAINER_OF(engine->reapers.first, struct reaper, link));
}
