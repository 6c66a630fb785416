/* blast. It sees one state of its set and of its cover. */
#include "codec/fields.h"
#include "codec/filter_wire.h"
#include "codec/id_wire.h"
#include "methods/query_options.h"
#include "sets/validate.h"

#define MOST_COVER_SETS 64

struct blast_state {
    struct blast blast;
    struct filter cover_filter;
    const struct text *cover;
    size_t cover_count, done;
};

static struct blast_state *state_of(const struct call *call)
{
    return CALL_STATE(call, struct blast_state);
}

static double expose(struct call *call, const struct hit *hit)
{
    struct task *task = &call->task;
    struct blast_state *state = state_of(call);
    struct filter in_own_set = state->cover_filter;
    in_own_set.excluded = call->options.filter.excluded;
    in_own_set.excluded_count = call->options.filter.excluded_count;
    in_own_set.active |= in_own_set.excluded_count > 0;
    for (size_t i = 1; i <= state->cover_count; i++) {
        bool own = task_set(task, i)->serial == task_set(task, 0)->serial;
        query_cover(task_set(task, i), own ? &in_own_set : &state->cover_filter, hit,
                    &state->blast);
    }
    return blast_exposure(&state->blast, body_solid(hit->body), hit->nearest);
}

static enum step expose_hits(struct task *task)
{
    struct call *call = call_of(task);
    struct blast_state *state = state_of(call);
    while (state->done < call->found.hit_count) {
        if (task_should_pause(task))
            return STEP_WORKER;
        const struct hit *hit = &call->found.hits[state->done];
        size_t start = call->out.size;
        double exposure = expose(call, hit);
        answer_pack_hit(call, hit, &exposure, 1);
        state->done += answer_keep(call, start);
        call->found.out_of_memory = state->blast.out_of_memory;
        if (!answer_check(call))
            break;
    }
    return STEP_DONE;
}

static enum step find_hits(struct task *task)
{
    struct call *call = call_of(task);
    struct blast_state *state = state_of(call);
    const struct query query = call_query(call);
    if (!query.set || !validate_flat(query.set->space, "blast", &call->error))
        return STEP_DONE;
    for (size_t i = 0; i < state->cover_count; i++) {
        const struct set *cover = task_set(task, i + 1);
        if (cover ? !validate_flat(cover->space, "blast", &call->error)
                  : !error_no_such_set(&call->error, state->cover[i])) {
            error_locate(&call->error, "cover");
            return STEP_DONE;
        }
    }
    if (!query_within(&query, state->blast.centre, state->blast.radius, NULL))
        return answer_check(call) ? STEP_WORKER : STEP_DONE;
    pack_array(&call->out, call->found.hit_count);
    task_next(task, expose_hits);
    return expose_hits(task);
}

static bool read_cover(struct call *call, const msgpack_object *value)
{
    struct error *error = &call->error;
    msgpack_object_array list;
    if (!value)
        return true;
    if (!list_read(value, "cover sets", MOST_COVER_SETS, &list, error))
        return false;
    struct text *names = msgpack_zone_malloc(call->zone, list.size * sizeof *names);
    if (!names)
        return error_no_memory(error);
    for (uint32_t i = 0; i < list.size; i++) {
        if (!name_read(&list.ptr[i], "a set's name", &names[i], error))
            return error_locate(error, "cover, element %u", i);
    }
    state_of(call)->cover = names;
    state_of(call)->cover_count = list.size;
    return true;
}

static void free_blast(struct call *call)
{
    blast_free(&state_of(call)->blast);
}

enum step method_blast(struct call *call)
{
    struct task *task = &call->task;
    struct blast_state *state = state_of(call);
    struct error *error = &call->error;
    struct own_options own = {.keys = {"cover", "cover_mask"}};
    const msgpack_object *radius = call_param(call, 2);
    *state = (struct blast_state){.blast = {.radius = INFINITY, .budget = &task->budget},
                                  .cover = &call->set_name,
                                  .cover_count = 1};
    bool read =
        call_read_set_name(call) &&
        (point_read(call_param(call, 1), &state->blast.centre, error) ||
         error_locate(error, "point")) &&
        (value_absent(radius) || radius_read(radius, "radius", &state->blast.radius, error)) &&
        query_options_read(call, call_options(call), WITH_LIMIT, &own) &&
        read_cover(call, own.values[0]) &&
        (filter_read(&state->cover_filter, own.values[1], NULL, NULL, 0, NULL, error) ||
         error_locate(error, "cover_mask"));
    if (!read)
        return STEP_DONE;
    call->clean_up = free_blast;
    task_read(task, call->set_name, find_hits);
    for (size_t i = 0; i < state->cover_count; i++)
        task_also_claim(task, state->cover[i], ACCESS_READ);
    return STEP_NEXT;
}
