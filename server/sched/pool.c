#include "sched/pool.h"

#include <sys/resource.h>

#include "base/mem.h"
#include "base/ring.h"
#include "base/thread.h"

#define LOW_PRIORITY_STEP 10

struct pool {
    uv_async_t wake;
    uv_sem_t waiting; /* One count for each job in `queued`; a count with no job means stop. */
    struct ring *queued, *finished;
    struct list backlog; /* Jobs held back so that neither ring can fill. */
    size_t in_flight;
    bool low_priority;
    unsigned thread_count;
    uv_thread_t threads[];
};

static void work(void *argument)
{
    struct pool *pool = argument;
    thread_become_worker();
    /* On Linux this applies to the calling thread alone. */
    if (pool->low_priority)
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + LOW_PRIORITY_STEP);
    for (;;) {
        uv_sem_wait(&pool->waiting);
        struct job *job = ring_pop(pool->queued);
        if (!job)
            return;
        job->run(job);
        ring_push(pool->finished, job);
        uv_async_send(&pool->wake);
    }
}

static void feed(struct pool *pool)
{
    while (pool->backlog.first && pool->in_flight < RING_CAPACITY) {
        pool->in_flight++;
        ring_push(pool->queued, CONTAINER_OF(list_pop(&pool->backlog), struct job, link));
        uv_sem_post(&pool->waiting);
    }
    (pool->in_flight > 0 ? uv_ref : uv_unref)((uv_handle_t *)&pool->wake);
}

static void collect(uv_async_t *wake)
{
    struct pool *pool = CONTAINER_OF(wake, struct pool, wake);
    /* Jobs that finish after this count was taken send a wake-up of their own. */
    for (size_t left = pool->in_flight; left > 0; left--) {
        struct job *job = ring_pop(pool->finished);
        if (!job)
            break;
        pool->in_flight--;
        job->done(job);
    }
    feed(pool);
}

void pool_submit(struct pool *pool, struct job *job)
{
    list_append(&pool->backlog, &job->link);
    feed(pool);
}

static void pool_free(uv_handle_t *wake)
{
    struct pool *pool = CONTAINER_OF(wake, struct pool, wake);
    mem_free(pool->queued);
    mem_free(pool->finished);
    mem_free(pool);
}

struct pool *pool_start(uv_loop_t *loop, unsigned threads, bool low_priority)
{
    struct pool *pool = mem_zeroed(1, sizeof *pool + threads * sizeof(uv_thread_t));
    if (!pool || uv_sem_init(&pool->waiting, 0) || uv_async_init(loop, &pool->wake, collect)) {
        mem_free(pool);
        return NULL;
    }
    uv_unref((uv_handle_t *)&pool->wake);
    pool->low_priority = low_priority;
    pool->queued = ring_new();
    pool->finished = ring_new();
    while (pool->queued && pool->finished && pool->thread_count < threads &&
           uv_thread_create(&pool->threads[pool->thread_count], work, pool) == 0)
        pool->thread_count++;
    if (pool->thread_count < threads) {
        pool_stop(pool);
        return NULL;
    }
    return pool;
}

void pool_stop(struct pool *pool)
{
    if (!pool)
        return;
    for (unsigned i = 0; i < pool->thread_count; i++)
        uv_sem_post(&pool->waiting);
    for (unsigned i = 0; i < pool->thread_count; i++)
        uv_thread_join(&pool->threads[i]);
    uv_sem_destroy(&pool->waiting);
    uv_close((uv_handle_t *)&pool->wake, pool_free);
}
