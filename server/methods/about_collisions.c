/* collisions. Pairs go into the reply as they are found, so memory is bounded by its limit. */
#include "methods/inquiry.h"
#include "methods/table.h"
#include "sets/fields.h"

/* All ids but this many take three bytes or more, so a pair of them takes seven. */
#define SHORT_IDS 512
#define LEAST_PAIR_BYTES 3
#define LEAST_LONG_PAIR_BYTES 7

/* A pile of bodies has a number of pairs that is known without finding them. */
static void foresee_overflow(struct call *call, const struct query *query)
{
    const struct collision_state *state = &call->collision;
    size_t room = call_limit(call, LIMIT_REPLY_BYTES);
    double most = (double)query->found->count;
    if (most * most / 2 * LEAST_LONG_PAIR_BYTES <= (double)room)
        return;
    double pile = (double)collisions_pile(&state->collisions, query, state->done);
    double long_ones = greater(pile - SHORT_IDS, 0);
    bool cut_short = (double)query->limit < pile * pile;
    double bytes = cut_short
                       ? lesser((double)query->limit, pile * (pile - 1) / 2) * LEAST_PAIR_BYTES
                       : long_ones * (long_ones - 1) / 2 * LEAST_LONG_PAIR_BYTES;
    if (bytes > (double)room)
        error_set(
            call_error(call), STATUS_TOO_LARGE,
            "%.0f bodies lie on one spot; their pairs would pass the reply limit of %zu bytes",
            pile + 1, room);
}

static enum step pack_pairs(struct task *task)
{
    struct call *call = call_of(task);
    struct collision_state *state = &call->collision;
    const struct query query = inquiry_query(call);
    while (state->done < state->collisions.count && state->pairs < query.limit) {
        if (task_should_pause(task))
            return STEP_WORKER;
        size_t start = call->out.size;
        size_t count = 0;
        if (collisions_partners(&state->collisions, &query, state->done)) {
            foresee_overflow(call, &query);
            count = call->found.count;
        }
        count = count < query.limit - state->pairs ? count : query.limit - state->pairs;
        for (size_t i = 0; i < count; i++) {
            pack_array(&call->out, 2);
            inquiry_pack_id(call, state->collisions.bodies[state->done]);
            inquiry_pack_id(call, call->found.bodies[i]);
        }
        if (inquiry_keep(call, start)) {
            state->pairs += count;
            state->done++;
        }
        if (call_error(call)->status != STATUS_OK || !inquiry_is_sound(call))
            return STEP_DONE;
    }
    pack_array_close(&call->out, state->header, state->pairs);
    return STEP_DONE;
}

static enum step list_bodies(struct task *task)
{
    struct call *call = call_of(task);
    const struct query query = inquiry_query(call);
    if (!query.set)
        return STEP_DONE;
    if (!collisions_begin(&call->collision.collisions, &query))
        return inquiry_is_sound(call) ? STEP_WORKER : STEP_DONE;
    call->collision.header = pack_array_open(&call->out);
    task_next(task, pack_pairs);
    return call_reply_fits(call) ? pack_pairs(task) : STEP_DONE;
}

static bool read_circle(const msgpack_object *value, struct collisions *collisions,
                        struct error *error)
{
    static const char *const names[] = {"inner", "min", "mean", "max"};
    size_t choice = 0;
    collisions->circle = value ? CIRCLE_BLEND : CIRCLE_NONE;
    if (!value)
        return true;
    if (value_number(value, &collisions->blend))
        return (collisions->blend >= 0 && collisions->blend <= 1) ||
               error_set(error, STATUS_BAD_REQUEST, "circle as a number must be from 0 to 1");
    bool read = choice_read(value, "circle", names, 4, &choice, error);
    collisions->circle = choice < CIRCLE_BLEND ? (enum circle_kind)choice : CIRCLE_BLEND;
    collisions->blend = choice > CIRCLE_BLEND;
    return read;
}

static void free_collisions(struct call *call)
{
    collisions_free(&call->collision.collisions);
}

enum step method_collisions(struct call *call)
{
    struct own_options own = {.keys = {"circle"}};
    call->collision = (struct collision_state){0};
    call->clean_up = free_collisions;
    bool read = call_read_set_name(call) &&
                inquiry_read(call, call_options(call), WITH_LIMIT, &own) &&
                read_circle(own.values[0], &call->collision.collisions, call_error(call));
    return read ? task_read(call_task(call), call->set_name, list_bodies) : STEP_DONE;
}
