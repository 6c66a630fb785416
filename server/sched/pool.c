#include "sched/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/ring.h"
#include "base/thread.h"

#define LOW_PRIORITY_STEP 19
#define LONG_JOB_NS 10000000
#define MOST_RELIEF_THREADS 128
#define RELIEF_STACK ((size_t)2 << 20)

/* A thread that runs one job, and ends. */
struct relief {
    struct link link;
    struct pool *pool;
    struct job *job;
    uint64_t started_at;
    atomic_int thread_id; /* 0 until it runs, and again once its priority has been lowered. */
};

struct pool {
    uv_async_t wake;
    uv_sem_t waiting; /* One count for each job in `queued`; a count with no job means stop. */
    struct ring *queued, *finished;
    struct list backlog;     /* Jobs held back so that neither ring can fill. */
    atomic_size_t in_flight; /* Only the loop changes it. */
    bool low_priority;
    atomic_uint busy;                 /* Of the fixed threads. */
    atomic_uint_least64_t started_at; /* When one of those last took a job. */
    struct list reliefs;
    atomic_uint relief_threads; /* That may still touch the pool. */
    unsigned thread_count;
    uv_thread_t threads[];
};

/* On Linux a priority belongs to one thread. It cannot be raised again without privileges. */
static void lower_priority(int thread_id)
{
    setpriority(PRIO_PROCESS, (id_t)thread_id,
                getpriority(PRIO_PROCESS, (id_t)thread_id) + LOW_PRIORITY_STEP);
}

static void begin_thread(const struct pool *pool)
{
    thread_become_worker();
    thread_shorten_slices();
    if (pool->low_priority)
        lower_priority(gettid());
}

static void hand_back(struct pool *pool, struct job *job)
{
    ring_push(pool->finished, job);
    uv_async_send(&pool->wake);
}

static void work(void *argument)
{
    struct pool *pool = argument;
    begin_thread(pool);
    for (;;) {
        uv_sem_wait(&pool->waiting);
        struct job *job = ring_pop(pool->queued);
        if (!job)
            return;
        pool->started_at = uv_hrtime();
        pool->busy++;
        job->run(job);
        pool->busy--;
        hand_back(pool, job);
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
        if (job->relief)
            list_remove(&pool->reliefs, &job->relief->link);
        mem_free(job->relief);
        job->relief = NULL;
        job->done(job);
    }
    feed(pool);
}

void pool_submit(struct pool *pool, struct job *job)
{
    list_append(&pool->backlog, &job->link);
    feed(pool);
}

size_t pool_size(const struct pool *pool)
{
    return pool->thread_count;
}

bool pool_has_queue(const struct pool *pool)
{
    return pool->in_flight > pool->thread_count;
}

size_t pool_idle(const struct pool *pool)
{
    assert(on_loop_thread());
    return pool->in_flight < pool->thread_count ? pool->thread_count - pool->in_flight : 0;
}

static void *run_relief(void *argument)
{
    struct relief *relief = argument;
    struct pool *pool = relief->pool;
    begin_thread(pool);
    relief->thread_id = pool->low_priority || relief->job->awaited ? 0 : gettid();
    relief->job->run(relief->job);
    relief->thread_id = 0;
    hand_back(pool, relief->job);
    pool->relief_threads--;
    return NULL;
}

static bool start_detached(void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, RELIEF_STACK);
    bool started = pthread_create(&thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* False if no job waits, or no thread is to be had. */
static bool start_relief(struct pool *pool, uint64_t now)
{
    if (pool->relief_threads >= MOST_RELIEF_THREADS || uv_sem_trywait(&pool->waiting) != 0)
        return false;
    struct job *job = ring_pop(pool->queued);
    struct relief *relief = job->relief = mem_must_zeroed(1, sizeof *relief);
    *relief = (struct relief){.pool = pool, .job = job, .started_at = now};
    pool->relief_threads++;
    if (start_detached(run_relief, relief)) {
        list_append(&pool->reliefs, &relief->link);
        return true;
    }
    pool->relief_threads--;
    mem_free(relief);
    job->relief = NULL;
    ring_push(pool->queued, job);
    uv_sem_post(&pool->waiting);
    return false;
}

size_t pool_relieve(struct pool *pool)
{
    assert(on_loop_thread());
    if (pool->busy < pool->thread_count && !pool->reliefs.first)
        return 0;
    uint64_t now = uv_hrtime();
    size_t started = 0;
    /* Many long jobs at once must not crowd out the loop and the short ones. */
    for (struct link *link = pool->reliefs.first; link; link = link->next) {
        struct relief *relief = CONTAINER_OF(link, struct relief, link);
        int thread_id =
            now > relief->started_at + LONG_JOB_NS ? atomic_exchange(&relief->thread_id, 0) : 0;
        if (thread_id)
            lower_priority(thread_id);
    }
    while (pool->busy == pool->thread_count && now > pool->started_at + LONG_JOB_NS &&
           start_relief(pool, now))
        started++;
    return started;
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
    while (pool->relief_threads > 0)
        uv_sleep(1);
    uv_sem_destroy(&pool->waiting);
    uv_close((uv_handle_t *)&pool->wake, pool_free);
}
