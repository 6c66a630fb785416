/* ping, hello and stats. */
#include "base/mem.h"
#include "methods/table.h"
#include "proto/version.h"

enum step method_ping(struct call *call)
{
    pack_string(&call->out, "pong");
    return STEP_DONE;
}

enum step method_hello(struct call *call)
{
    struct buffer *out = &call->out;
    pack_map(out, 4);
    pack_string(out, "server");
    pack_string(out, "hitgrid");
    pack_string(out, "version");
    pack_string(out, PRODUCT_VERSION);
    pack_string(out, "protocol");
    pack_uint(out, PROTOCOL_VERSION);
    pack_string(out, "limits");
    pack_map(out, LIMIT_COUNT);
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        pack_string(out, limit_table[limit].name);
        pack_uint(out, call_limit(call, limit));
    }
    return STEP_DONE;
}

static enum step report_counters(struct task *task)
{
    const struct engine *engine = task->engine;
    const struct {
        const char *name;
        uint64_t value;
    } counters[] = {
        {"uptime_seconds", (uv_now(engine->idle.loop) - engine->started_at) / 1000},
        {"threads", engine->threads},
        {"connections", engine->counters.connections},
        {"connections_accepted", engine->counters.connections_accepted},
        {"connections_refused", engine->counters.connections_refused},
        {"requests", engine->counters.requests},
        {"errors", engine->counters.errors},
        {"worker_steps", engine->counters.worker_steps},
        {"sets", engine->catalogue.sets},
        {"bodies", engine->catalogue.bodies},
        {"watches", engine->counters.watches},
        {"memory_bytes", mem_in_use()},
        {"rasters_built", engine->rasters_built},
        {"rasters_due", engine->upkeep.due_count},
    };
    const size_t count = sizeof counters / sizeof *counters;
    struct buffer *out = &call_of(task)->out;
    pack_map(out, count);
    for (size_t i = 0; i < count; i++) {
        pack_string(out, counters[i].name);
        pack_uint(out, counters[i].value);
    }
    return STEP_DONE;
}

enum step method_stats(struct call *call)
{
    return task_next(call_task(call), report_counters);
}
