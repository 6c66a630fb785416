/* contains and closest, for one point or many. */
#include "methods/table.h"
#include "sets/body_wire.h"
#include "sets/fields.h"

#define PACKED_POINT (2 * sizeof(double))

/* Points that see one state of the set. Between runs the gate is let go. */
#define RUN_POINTS 10000

/* Work after which a worker gives other requests a turn; a few milliseconds. */
#define WORKER_SLICE (30 * (uint64_t)INLINE_BUDGET)

static double packed_double(const char *bytes)
{
    uint64_t word;
    double number;
    memcpy(&word, bytes, sizeof word);
    word = value_little_endian(word);
    memcpy(&number, &word, sizeof number);
    return number;
}

static bool read_block(const struct point_query *query, struct point *points, size_t count,
                       struct error *error)
{
    const msgpack_object *source = query->points;
    if (!query->many)
        return point_read(source, points, error) || error_locate(error, "point");
    for (size_t i = 0; i < count; i++) {
        size_t index = query->done + i;
        bool read;
        if (value_is_array(source)) {
            read = point_read(&source->via.array.ptr[index], &points[i], error);
        } else {
            const char *bytes = source->via.bin.ptr + index * PACKED_POINT;
            points[i] = (struct point){packed_double(bytes), packed_double(bytes + sizeof(double))};
            read = point_check(points[i], error);
        }
        if (!read)
            return error_locate(error, "point %zu", index);
    }
    return true;
}

static bool can_afford_props(const struct body *const *bodies, size_t count, struct budget *budget)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += bodies[i]->props_size;
    return budget_spend(budget, bytes / 16);
}

/* Both return how many points they answered. */
static size_t answer_contains(struct call *call, const struct query *query,
                              const struct point *points, size_t count)
{
    struct buffer *out = &call->out;
    bool props = call->query.props;
    size_t ends[QUERY_BLOCK];
    size_t found = query_contains(query, points, count, ends);
    const struct body *const *bodies = query->found->bodies;
    for (size_t i = 0, next = 0; i < found; i++) {
        if (props && ends[i] > next &&
            !can_afford_props(bodies + next, ends[i] - next, query->budget))
            return i;
        pack_array(out, ends[i] - next);
        for (; next < ends[i]; next++) {
            if (props)
                pack_array(out, 2);
            body_pack_id(out, bodies[next]);
            if (props)
                body_pack_props(out, bodies[next]);
        }
    }
    return found;
}

static size_t answer_closest(struct call *call, const struct query *query,
                             const struct point *points, size_t count)
{
    struct buffer *out = &call->out;
    bool props = call->query.props;
    struct hit hits[QUERY_BLOCK];
    size_t found = query_closest(query, points, count, call->query.radius, hits);
    for (size_t i = 0; i < found; i++) {
        const struct hit *hit = &hits[i];
        if (!hit->body) {
            pack_nil(out);
            continue;
        }
        if (props && !can_afford_props(&hit->body, 1, query->budget))
            return i;
        pack_array(out, props ? 5 : 4);
        body_pack_id(out, hit->body);
        pack_double(out, hit->nearest.distance);
        pack_double(out, hit->nearest.point.x);
        pack_double(out, hit->nearest.point.y);
        if (props)
            body_pack_props(out, hit->body);
    }
    return found;
}

static enum step answer_run(struct task *task);

static enum step begin_run(struct call *call)
{
    struct point_query *state = &call->query;
    size_t left = state->count - state->done;
    state->run_end = state->done + (left < RUN_POINTS ? left : RUN_POINTS);
    return task_read(call_task(call), call->set_name, answer_run);
}

/* Answers already written stand when this moves to a worker, as the gate is held throughout. */
static enum step answer_run(struct task *task)
{
    struct call *call = call_of(task);
    struct point_query *state = &call->query;
    const struct query query = {call_set(call), &state->filter, state->limit, &task->budget,
                                &call->found};
    if (!query.set)
        return STEP_DONE;
    if (!task->on_worker && state->run_end - state->done > INLINE_BUDGET / 16)
        return STEP_WORKER;
    while (state->done < state->run_end) {
        struct point points[QUERY_BLOCK];
        size_t left = state->run_end - state->done;
        size_t count = left < QUERY_BLOCK ? left : QUERY_BLOCK;
        if (budget_exhausted(&task->budget) || task->budget.spent > WORKER_SLICE)
            return STEP_WORKER;
        if (!read_block(state, points, count, call_error(call)))
            return STEP_DONE;
        state->done +=
            (state->closest ? answer_closest : answer_contains)(call, &query, points, count);
        if (call->found.out_of_memory ? !error_no_memory(call_error(call)) : !call_reply_fits(call))
            return STEP_DONE;
    }
    return state->done < state->count ? begin_run(call) : STEP_DONE;
}

static bool count_points(struct call *call)
{
    struct point_query *state = &call->query;
    const msgpack_object *points = state->points;
    if (value_is_array(points))
        state->count = points->via.array.size;
    else if (points->type != MSGPACK_OBJECT_BIN)
        return error_set(call_error(call), STATUS_BAD_REQUEST,
                         "points must be an array or a bin, not %s", value_kind(points));
    else if (points->via.bin.size % PACKED_POINT == 0)
        state->count = points->via.bin.size / PACKED_POINT;
    else
        return error_set(call_error(call), STATUS_BAD_REQUEST,
                         "packed points take 16 bytes each, but the bin has %u",
                         points->via.bin.size);
    pack_array(&call->out, state->count);
    return list_size_check(state->count, "points", call_limit(call, LIMIT_ITEMS), call_error(call));
}

static bool read_options(struct call *call)
{
    enum {
        MASK,
        EXCLUDE,
        WHERE,
        PROPS,
        LIMIT,
        COUNT
    };
    static const char *const keys[COUNT] = {"mask", "exclude", "where", "props", "limit"};
    const msgpack_object *options[COUNT] = {0};
    struct point_query *state = &call->query;
    struct error *error = call_error(call);
    return fields_read(call_options(call), "option", keys, state->closest ? LIMIT : COUNT, options,
                       error) &&
           filter_read(&state->filter, options[MASK], options[EXCLUDE], options[WHERE],
                       call_limit(call, LIMIT_ITEMS), call->zone, error) &&
           flag_read(options[PROPS], "props", &state->props, error) &&
           count_read(options[LIMIT], "limit", &state->limit, error);
}

static enum step ask(struct call *call, bool closest, bool many)
{
    struct point_query *state = &call->query;
    *state = (struct point_query){.limit = SIZE_MAX,
                                  .radius = INFINITY,
                                  .closest = closest,
                                  .many = many,
                                  .points = call_param(call, 1),
                                  .count = 1};
    const msgpack_object *radius = closest ? call_param(call, 2) : NULL;
    bool read =
        call_read_set_name(call) && (!many || count_points(call)) &&
        (value_absent(radius) || radius_read(radius, "radius", &state->radius, call_error(call))) &&
        (value_absent(call_options(call)) || read_options(call));
    return read ? begin_run(call) : STEP_DONE;
}

enum step method_contains(struct call *call)
{
    return ask(call, false, false);
}

enum step method_contains_many(struct call *call)
{
    return ask(call, false, true);
}

enum step method_closest(struct call *call)
{
    return ask(call, true, false);
}

enum step method_closest_many(struct call *call)
{
    return ask(call, true, true);
}
