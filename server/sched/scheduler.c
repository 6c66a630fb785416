#include "sched/scheduler.h"

#include <stdlib.h>

#include "base/mem.h"
#include "base/thread.h"

#define LONGEST_WAIT_MS 1000

static void count_turn(uv_prepare_t *counter)
{
    struct scheduler *scheduler = CONTAINER_OF(counter, struct scheduler, turn_counter);
    scheduler->turn++;
    scheduler->polled_before = scheduler->polled_at;
    scheduler->polled_at = uv_now(scheduler->loop);
}

bool scheduler_start(struct scheduler *scheduler, uv_loop_t *loop,
                     const struct scheduler_hooks *hooks, unsigned threads)
{
    *scheduler = (struct scheduler){.loop = loop, .hooks = hooks};
    uv_idle_init(loop, &scheduler->idle);
    uv_timer_init(loop, &scheduler->tick);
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
    uv_close((uv_handle_t *)&scheduler->tick, NULL);
    uv_close((uv_handle_t *)&scheduler->turn_counter, NULL);
}

struct disposal {
    struct job job;
    void (*release)(void *);
    void *garbage;
    struct scheduler *scheduler;
    size_t buffer_bytes;
};

static void dispose(struct job *job)
{
    struct disposal *disposal = CONTAINER_OF(job, struct disposal, job);
    disposal->release(disposal->garbage);
    disposal->scheduler->discarded_bytes -= disposal->buffer_bytes;
    disposal->scheduler->disposals--;
}

static void disposed(struct job *job)
{
    mem_free(CONTAINER_OF(job, struct disposal, job));
}

static void discard(struct disposal wanted, size_t weight)
{
    assert(on_loop_thread());
    struct disposal *disposal = weight > INLINE_BUDGET ? mem_alloc(sizeof *disposal) : NULL;
    if (!disposal) {
        wanted.release(wanted.garbage);
        return;
    }
    *disposal = wanted;
    disposal->job = (struct job){.run = dispose, .done = disposed};
    wanted.scheduler->disposals++;
    wanted.scheduler->discarded_bytes += wanted.buffer_bytes;
    pool_submit(wanted.scheduler->background, &disposal->job);
    wanted.scheduler->relief_threads += pool_relieve(wanted.scheduler->background);
}

void scheduler_discard(struct scheduler *scheduler, void (*release)(void *), void *garbage,
                       size_t weight)
{
    discard((struct disposal){.release = release, .garbage = garbage, .scheduler = scheduler},
            weight);
}

void scheduler_discard_buffer(struct scheduler *scheduler, struct buffer *buffer)
{
    discard((struct disposal){.release = free,
                              .garbage = buffer->data,
                              .scheduler = scheduler,
                              .buffer_bytes = buffer->capacity},
            buffer->capacity / 128);
    *buffer = (struct buffer){.limit = buffer->limit};
}

void scheduler_await_disposals(const struct scheduler *scheduler)
{
    assert(!on_loop_thread());
    for (unsigned waited = 0; waited < LONGEST_WAIT_MS && scheduler->disposals > 0; waited++)
        uv_sleep(1);
}
