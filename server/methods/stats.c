#include "methods/stats.h"

#include "base/thread.h"
#include "engine/replica.h"

struct stats stats_of(const struct engine *engine)
{
    assert(on_loop_thread());
    const struct counters *counters = &engine->counters;
    const struct committer *committer = &engine->committer;
    uint64_t uptime = (uv_now(engine->scheduler.loop) - engine->started_at) / 1000;
    const struct replica *replica = engine->replica;
    bool shared = engine_is_shared(engine);
    struct stats stats = {
        .each = {
            {"uptime_seconds", STAT_GAUGE, uptime, "Time since the start"},
            {"threads", STAT_GAUGE, engine->threads, "Workers"},
            {"connections", STAT_GAUGE, counters->connections, "Open connections"},
            {"connections_accepted", STAT_COUNTER, counters->connections_accepted,
             "Connections taken"},
            {"connections_refused", STAT_COUNTER, counters->connections_refused,
             "Connections past the limit"},
            {"connections_shed", STAT_COUNTER, counters->connections_shed,
             "Connections closed for --max-buffers"},
            {"auth_failures", STAT_COUNTER, counters->auth_failures, "Wrong tokens"},
            {"requests", STAT_BY_METHOD, counters->requests, NULL},
            {"errors", STAT_BY_METHOD, counters->errors, NULL},
            {"worker_steps", STAT_COUNTER, engine->scheduler.worker_steps, "Turns on a worker"},
            {"relief_threads", STAT_COUNTER, engine->scheduler.relief_threads,
             "Threads started because long requests had all the workers"},
            {"work_units", STAT_COUNTER, engine->scheduler.work,
             "Work done, in units of about one edge or body looked at"},
            {"slow_requests", STAT_COUNTER, counters->slow_requests,
             "Requests that took longer than --slow-seconds"},
            {"snapshots", STAT_COUNTER, engine->catalogue.snapshots,
             "Times that a long read went on in a snapshot, to let a write pass"},
            {"sets", STAT_GAUGE, engine->catalogue.sets, "Sets"},
            {"bodies", STAT_GAUGE, engine->catalogue.bodies, "Bodies in all sets"},
            {"watches", STAT_GAUGE, counters->watches, "Watches"},
            {"watch_bytes", STAT_GAUGE, counters->watch_bytes, "About what the watches take"},
            {"watchers_cut_off", STAT_COUNTER, counters->watchers_cut_off,
             "Connections closed because their watches passed a limit"},
            {"memory_bytes", STAT_GAUGE, mem_in_use(), "What counts against --max-memory"},
            {"memory_limit_bytes", STAT_GAUGE, mem_cap(), "--max-memory"},
            {"buffer_bytes", STAT_GAUGE, counters->buffer_bytes,
             "What counts against --max-buffers"},
            {"rasters_built", STAT_COUNTER, engine->rebuild.built, "Rasters built"},
            {"rasters_due", STAT_GAUGE, engine->rebuild.due_count, "Sets that await a raster"},
            {"subsets_built", STAT_COUNTER, engine->caches.subsets_built,
             "Indexes built for a filter or a limit"},
            {"cache_bytes", STAT_GAUGE, engine->catalogue.cache_bytes,
             "What rasters and subsets take"},
            {"cache_evictions", STAT_COUNTER, engine->caches.evictions,
             "Times that a set's caches were dropped to make room"},
            {"commits", STAT_COUNTER, committer->commits, "Writes made durable"},
            {"commit_failures", STAT_COUNTER, committer->failures, "Writes that the store failed"},
            {"commits_queued", STAT_GAUGE, committer->queued, "Writes that wait for the store"},
            {"transactions", STAT_COUNTER, committer->transactions,
             "Transactions, each shared by the writes that waited"},
            {"transaction_microseconds", STAT_COUNTER, committer->nanoseconds / 1000,
             "Time spent in them"},
            {"storage_failing", STAT_GAUGE, committer->failing,
             "1 while the store is full or failing"},
            {"storage_sweeping", STAT_GAUGE, committer->garbage,
             "1 while dropped sets are being deleted"},
            /* With no name, the list ends here. */
            {shared ? "cluster_applied" : NULL, STAT_GAUGE, replica->applied,
             "The number of the cluster's last write that this node has applied"},
            {"cluster_lag_writes", STAT_GAUGE,
             replica->end > replica->applied ? replica->end - replica->applied : 0,
             "Writes known to be committed, and not yet applied"},
            {"cluster_lag_milliseconds", STAT_GAUGE, replica_lag_ms(replica),
             "Time since this node last knew that it was up to date"},
            {"cluster_reloads", STAT_COUNTER, replica->reloads,
             "Times that it was too far behind, and read all sets again"},
        }};
    while (stats.each[stats.count].name)
        stats.count++;
    return stats;
}
