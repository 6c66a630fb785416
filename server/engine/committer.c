#include "engine/committer.h"

#include "base/log.h"

#define PROBE_MS 1000

static void begin_round(struct committer *committer);

static void run_round(struct job *job)
{
    struct committer *committer = CONTAINER_OF(job, struct committer, job);
    uint64_t start = uv_hrtime();
    committer->round_wrote = committer->sweeping
                                 ? store_sweep(committer->store, &committer->running)
                                 : store_write(committer->store, &committer->running);
    committer->round_nanoseconds = uv_hrtime() - start;
    committer->round_mended = !committer->sweeping && committer->round_wrote &&
                              committer->failing && store_has_room(committer->store);
}

/* An empty transaction shows whether the disk is well again, also if nobody writes. */
static void probe(uv_timer_t *timer)
{
    struct committer *committer = CONTAINER_OF(timer, struct committer, timer);
    committer->probing = !committer->stopping;
    begin_round(committer);
}

static void finish_commits(struct committer *committer)
{
    const struct error *failure = NULL;
    committer->transactions++;
    committer->nanoseconds += committer->round_nanoseconds;
    for (struct link *link = committer->running.first; link;) {
        struct writer *writer = CONTAINER_OF(link, struct writer, commit.link);
        link = link->next;
        if (!writer->commit.ended)
            continue;
        list_remove(&committer->running, &writer->commit.link);
        committer->queued--;
        committer->commits += writer->error.status == STATUS_OK;
        committer->failures += !committer->round_wrote;
        committer->litter |= writer->commit.kind != COMMIT_BODIES;
        failure = &writer->error;
        task_wake(&writer->task);
    }
    if (!committer->round_wrote && !committer->failing && failure)
        log_error("%s; queries go on, and so will writes once that is put right", failure->message);
    if (committer->round_mended)
        log_info("the data folder takes writes again");
    committer->failing =
        !committer->round_wrote || (committer->failing && !committer->round_mended);
    if (committer->failing && !uv_is_active((uv_handle_t *)&committer->timer))
        uv_timer_start(&committer->timer, probe, PROBE_MS, 0);
}

static void end_round(struct job *job);

/* Sweeps take turns with writes, so that neither can starve the other. */
static void begin_round(struct committer *committer)
{
    if (committer->busy)
        return;
    for (struct link *link; (link = list_pop(&committer->waiting));)
        list_append(&committer->running, link);
    bool writes = committer->running.first || (committer->probing && committer->failing);
    committer->sweeping =
        committer->litter && !committer->stopping && !(writes && committer->sweeping);
    committer->probing &= committer->sweeping;
    committer->busy = writes || committer->sweeping;
    committer->job = (struct job){.run = run_round, .done = end_round};
    if (committer->busy)
        pool_submit(committer->thread, &committer->job);
}

static void end_round(struct job *job)
{
    struct committer *committer = CONTAINER_OF(job, struct committer, job);
    if (committer->sweeping) {
        committer->litter = committer->round_wrote;
    } else {
        /* A sweep that failed with the disk is taken up again. */
        committer->litter |= committer->failing && committer->round_wrote;
        finish_commits(committer);
    }
    committer->busy = false;
    begin_round(committer);
}

bool committer_start(struct committer *committer, uv_loop_t *loop)
{
    *committer = (struct committer){.thread = pool_start(loop, 1, false),
                                    .backup_thread = pool_start(loop, 1, true)};
    uv_timer_init(loop, &committer->timer);
    uv_unref((uv_handle_t *)&committer->timer);
    return committer->thread && committer->backup_thread;
}

void committer_resume(struct committer *committer)
{
    committer->litter = true;
    begin_round(committer);
}

void committer_submit(struct committer *committer, struct writer *writer)
{
    committer->queued++;
    list_append(&committer->waiting, &writer->commit.link);
    begin_round(committer);
}

void committer_close(struct committer *committer)
{
    uv_close((uv_handle_t *)&committer->timer, NULL);
    pool_stop(committer->thread);
    pool_stop(committer->backup_thread);
    store_close(committer->store);
}
