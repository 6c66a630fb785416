/* voronoi and relax. They hold a gate only to copy the sites, and to swap in the result. */
#include "sets/coverage.h"
#include "codec/change_wire.h"
#include "codec/fields.h"
#include "codec/id_wire.h"
#include "codec/shape_wire.h"
#include "methods/call_write.h"
#include "methods/query_options.h"

/* A job with fewer sites and clip vertices than this is no longer than a large query. */
#define SMALL_JOB 5000

enum {
    CLIP,
    KEEP,
    RANGE = 2,
    ITERATIONS = 2,
    STEP,
    TOLERANCE
};

struct coverage_state {
    struct coverage *job;
    struct text target;
};

static struct coverage_state *state_of(const struct call *call)
{
    return CALL_STATE(call, struct coverage_state);
}

static enum step reply(struct task *task)
{
    struct call *call = call_of(task);
    const struct coverage *job = state_of(call)->job;
    if (job->iterations == 0) {
        pack_uint(&call->out, call_change(call)->result);
        return STEP_DONE;
    }
    pack_map(&call->out, 2);
    pack_string(&call->out, "iterations");
    pack_uint(&call->out, job->rounds);
    pack_string(&call->out, "shift");
    pack_double(&call->out, job->shift);
    return STEP_DONE;
}

static enum step work(struct task *task)
{
    struct call *call = call_of(task);
    struct coverage *job = state_of(call)->job;
    enum coverage_progress progress =
        task->on_worker ? coverage_work(job, &task->budget, &call->error) : COVERAGE_MORE;
    if (progress == COVERAGE_MORE) {
        size_t size = job->count + (job->clip ? job->clip->vertex_count : 0);
        return size * (1 + job->iterations) < SMALL_JOB ? STEP_WORKER : STEP_BACKGROUND;
    }
    if (progress == COVERAGE_FAILED)
        return STEP_DONE;
    call_change(call)->set = job->result;
    job->result = NULL;
    call->set_name = state_of(call)->target;
    return call_write_then(call, reply, LONGEST_WRITE_RESULT);
}

static enum step gather(struct task *task)
{
    struct call *call = call_of(task);
    const struct query query = call_query(call);
    if (!query.set ||
        (query.set->space != call->space && !error_space_changed(&call->error, call->set_name)))
        return STEP_DONE;
    enum coverage_progress progress = coverage_gather(state_of(call)->job, &query, &call->error);
    if (progress == COVERAGE_FAILED)
        error_locate(&call->error, "set %s", text_quote(call->set_name).text);
    return progress == COVERAGE_DONE   ? task_next(task, work)
           : progress == COVERAGE_MORE ? STEP_WORKER
                                       : STEP_DONE;
}

static enum step claim_sites(struct task *task)
{
    return task_read(task, call_of(task)->set_name, gather);
}

/* A disk set made from a stale one would undo other nodes' writes. */
static enum step begin_job(struct task *task)
{
    struct call *call = call_of(task);
    const struct set *from = call_peek(call, 0);
    return set_is_stored(from) &&
                   change_keep(call_change(call), from, call_peek(call, 1)) == KEEP_DISK
               ? call_sync(call, claim_sites)
               : claim_sites(task);
}

static void free_job(void *job)
{
    coverage_free(job);
}

static void discard_job(struct call *call)
{
    const struct coverage *job = state_of(call)->job;
    size_t weight = 64 * job->count + (job->result ? job->result->vertices : 0);
    scheduler_discard(call->task.scheduler, free_job, state_of(call)->job, weight);
}

static bool read_clip(struct call *call, const msgpack_object *value)
{
    struct shape_builder builder = {0};
    struct coverage *job = state_of(call)->job;
    if (!value)
        return true;
    job->clip =
        shape_read(value, call->space, call_limit(call, LIMIT_VERTICES), &builder, &call->error);
    shape_builder_free(&builder);
    return job->clip || error_locate(&call->error, "clip");
}

static bool prepare(struct call *call, struct own_options *own)
{
    struct error *error = &call->error;
    struct change *change = call_change(call);
    struct coverage *job = state_of(call)->job = mem_alloc(sizeof *job);
    if (!job)
        return error_no_memory(error);
    *job = (struct coverage){call->space, &call_engine(call)->limits, .step = 1};
    *change = (struct change){.kind = CHANGE_REPLACE, .keep = KEEP_UNSTATED};
    call->clean_up = discard_job;
    return call_read_set_name(call) &&
           name_read(call_param(call, 1), "the new set's name", &state_of(call)->target, error) &&
           query_options_read(call, call_options(call), WITH_FILTERS, own) &&
           keep_read(own->values[KEEP], &change->keep, error) && read_clip(call, own->values[CLIP]);
}

static bool read_range(const msgpack_object *value, struct coverage *job, struct error *error)
{
    return !value ||
           (radius_read(value, "range", &job->range, error) &&
            (job->range > 0 || error_set(error, STATUS_BAD_REQUEST, "range must be above 0")));
}

enum step method_voronoi(struct call *call)
{
    struct own_options own = {.keys = {"clip", "keep", "range"}};
    bool read =
        prepare(call, &own) && read_range(own.values[RANGE], state_of(call)->job, &call->error);
    return read ? task_next(&call->task, begin_job) : STEP_DONE;
}

static bool read_schedule(struct call *call, const struct own_options *own)
{
    struct coverage *job = state_of(call)->job;
    struct error *error = &call->error;
    const msgpack_object *step = own->values[STEP];
    const msgpack_object *tolerance = own->values[TOLERANCE];
    size_t most = call_limit(call, LIMIT_ITERATIONS);
    job->iterations = 1;
    if (!count_read(own->values[ITERATIONS], "iterations", &job->iterations, error))
        return false;
    if (job->iterations > most)
        return error_set(error, STATUS_TOO_LARGE, "there may be at most %zu iterations", most);
    if (step && !(value_number(step, &job->step) && job->step > 0 && job->step <= 1))
        return error_set(error, STATUS_BAD_REQUEST, "step must be a number above 0, up to 1");
    job->tolerance = -1;
    return !tolerance || (value_number(tolerance, &job->tolerance) && job->tolerance >= 0) ||
           error_set(error, STATUS_BAD_REQUEST, "tolerance must be a number, 0 or more");
}

enum step method_relax(struct call *call)
{
    struct own_options own = {.keys = {"clip", "keep", "iterations", "step", "tolerance"}};
    return prepare(call, &own) && read_schedule(call, &own) ? task_next(&call->task, begin_job)
                                                            : STEP_DONE;
}
