#include "methods/figures.h"

struct figures figures_of(const struct engine *engine)
{
    const struct counters *counters = &engine->counters;
    const struct committer *committer = &engine->committer;
    uint64_t uptime = (uv_now(engine->idle.loop) - engine->started_at) / 1000;
    const struct follower *follower = &committer->follower;
    bool shared = engine_is_shared(engine);
    struct figures figures = {
        .each = {
            {"uptime_seconds", FIGURE_GAUGE, uptime, "Time since the start"},
            {"threads", FIGURE_GAUGE, engine->threads, "Workers"},
            {"connections", FIGURE_GAUGE, counters->connections, "Open connections"},
            {"connections_accepted", FIGURE_COUNTER, counters->connections_accepted,
             "Connections taken"},
            {"connections_refused", FIGURE_COUNTER, counters->connections_refused,
             "Connections past the limit"},
            {"connections_shed", FIGURE_COUNTER, counters->connections_shed,
             "Connections closed for --max-buffers"},
            {"auth_failures", FIGURE_COUNTER, counters->auth_failures, "Wrong tokens"},
            {"requests", FIGURE_TALLIED, counters->requests, NULL},
            {"errors", FIGURE_TALLIED, counters->errors, NULL},
            {"worker_steps", FIGURE_COUNTER, counters->worker_steps, "Turns on a worker"},
            {"sets", FIGURE_GAUGE, engine->catalogue.sets, "Sets"},
            {"bodies", FIGURE_GAUGE, engine->catalogue.bodies, "Bodies in all sets"},
            {"watches", FIGURE_GAUGE, counters->watches, "Watches"},
            {"memory_bytes", FIGURE_GAUGE, mem_in_use(), "What counts against --max-memory"},
            {"memory_limit_bytes", FIGURE_GAUGE, mem_cap(), "--max-memory"},
            {"buffer_bytes", FIGURE_GAUGE, counters->buffer_bytes,
             "What counts against --max-buffers"},
            {"rasters_built", FIGURE_COUNTER, engine->rasters_built, "Rasters built"},
            {"rasters_due", FIGURE_GAUGE, engine->upkeep.due_count, "Sets that await a raster"},
            {"commits", FIGURE_COUNTER, committer->commits, "Writes made durable"},
            {"commit_failures", FIGURE_COUNTER, committer->failures,
             "Writes that the store failed"},
            {"commits_queued", FIGURE_GAUGE, committer->queued, "Writes that wait for the store"},
            {"transactions", FIGURE_COUNTER, committer->transactions,
             "Transactions, each shared by the writes that waited"},
            {"transaction_microseconds", FIGURE_COUNTER, committer->nanoseconds / 1000,
             "Time spent in them"},
            {"storage_failing", FIGURE_GAUGE, committer->failing,
             "1 while the store is full or failing"},
            {"storage_sweeping", FIGURE_GAUGE, committer->litter,
             "1 while dropped sets are being deleted"},
            /* With no name, the list ends here. */
            {shared ? "cluster_applied" : NULL, FIGURE_GAUGE, follower->applied,
             "The number of the cluster's last write that this node has applied"},
            {"cluster_lag_writes", FIGURE_GAUGE,
             follower->end > follower->applied ? follower->end - follower->applied : 0,
             "Writes known to be committed, and not yet applied"},
            {"cluster_lag_milliseconds", FIGURE_GAUGE, follower_lag_ms(follower),
             "Time since this node last knew that it was up to date"},
            {"cluster_reloads", FIGURE_COUNTER, follower->reloads,
             "Times that it was too far behind, and read all sets again"},
        }};
    while (figures.each[figures.count].name)
        figures.count++;
    return figures;
}
