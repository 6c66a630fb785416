#include "sched/scheduler.h"

#include <stdlib.h>

#include "base/mem.h"
#include "base/thread.h"

static void count_turn(uv_prepare_t *counter)
{
    CONTAINER_OF(counter, struct scheduler, turn_counter)->turn++;
}

bool scheduler_start(struct scheduler *scheduler, uv_loop_t *loop,
                     const struct scheduler_hooks *hooks, unsigned threads)
{
    *scheduler = (struct scheduler){.loop = loop, .hooks = hooks};
    uv_idle_init(loop, &scheduler->idle);
    uv_prepare_init(loop, &scheduler->turn_counter);
    uv_prepare_start(&scheduler->turn_counter, count_turn);
    uv_unref((uv_handle_t *)&scheduler->turn_counter);
    scheduler->workers = pool_start(loop, threads, false);
    scheduler->background = pool_start(loop, threads, true);
    return scheduler->workers && scheduler->background;
}

void scheduler_close(struct scheduler *scheduler)
{
    pool_stop(scheduler->workers);
    pool_stop(scheduler->background);
    uv_close((uv_handle_t *)&scheduler->idle, NULL);
    uv_close((uv_handle_t *)&scheduler->turn_counter, NULL);
}

struct disposal {
    struct job job;
    void (*release)(void *);
    void *garbage;
};

static void dispose(struct job *job)
{
    struct disposal *disposal = CONTAINER_OF(job, struct disposal, job);
    disposal->release(disposal->garbage);
}

static void disposed(struct job *job)
{
    mem_free(CONTAINER_OF(job, struct disposal, job));
}

void scheduler_discard(struct scheduler *scheduler, void (*release)(void *), void *garbage,
                       size_t weight)
{
    assert(on_loop_thread());
    struct disposal *disposal = weight > INLINE_BUDGET ? mem_alloc(sizeof *disposal) : NULL;
    if (!disposal) {
        release(garbage);
        return;
    }
    *disposal = (struct disposal){{.run = dispose, .done = disposed}, release, garbage};
    pool_submit(scheduler->background, &disposal->job);
}

void scheduler_discard_buffer(struct scheduler *scheduler, struct buffer *buffer)
{
    scheduler_discard(scheduler, free, buffer->data, buffer->capacity / 128);
    *buffer = (struct buffer){.limit = buffer->limit};
}
