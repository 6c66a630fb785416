/*
 * slide. The new poses are worked out in a read, with the set reserved so that no other write comes
 * between, and are then written as one move. Until then they are drafts.
 */
#include "geometry/collide/slide.h"
#include "codec/change_wire.h"
#include "codec/fields.h"
#include "codec/filter_wire.h"
#include "geometry/collide/disc.h"
#include "methods/call_write.h"
#include "methods/set_list.h"
#include "sets/obstacle_sets.h"

#define SLIDE_COST 24
#define BODIES_AHEAD 8

struct slide_state {
    struct moves steps; /* Each `position` is a shift. */
    double skin;
    bool commits;
    size_t done, next_item;
    struct draft_poses drafts;
    struct move *moves; /* In the zone: where the bodies ended. */
    size_t move_count;
};

static struct slide_state *state_of(const struct call *call)
{
    return CALL_STATE(call, struct slide_state);
}

/* It turns the draft, if the body has turned, but does not shift it. False if the error is set. */
static bool slide_body(struct call *call, struct obstacles *obstacles, struct draft_pose *draft,
                       const struct move *step, struct slide *slide)
{
    const struct shape *shape = body_solid(draft->body).shape;
    struct hull hulls[2];
    if (draft->body->form == BODY_DISC)
        hull_of_disc(hulls, (struct circle){.radius = draft->body->radius});
    else if (!validate_convex(&hulls[0], (struct solid){shape, &draft->pose}, &call->error))
        return false;
    budget_spend(obstacles->budget, hull_cost(hulls));
    struct mover mover = mover_at(hulls, draft->pose.position, obstacles);
    mover.skin = state_of(call)->skin;
    bool turns = step->turns && step->angle != draft->angle;
    if (turns && (hulls->count > 1 || point_magnitude(hulls->circle.centre) > 0)) {
        const struct pose turned = pose_of(mover.origin, step->angle);
        hull_of(&hulls[1], (struct solid){shape, &turned});
        slide_step(&mover, &hulls[1], step->position, slide);
        draft->pose = slide->has_turned ? turned : draft->pose;
    } else {
        slide_step(&mover, turns ? hulls : NULL, step->position, slide);
    }
    draft->angle = slide->has_turned ? step->angle : draft->angle;
    return obstacles_failed(obstacles) || point_check(slide->end, &call->error);
}

static void pack_outcome(struct call *call, const struct slide *slide)
{
    const struct stops *stops = &slide->stops;
    struct buffer *out = &call->out;
    if (!buffer_reserve(out, 20))
        return;
    char *at = put_double(put_double(put_short_array(out->data + out->size, 3), slide->end.x),
                          slide->end.y);
    out->size = (size_t)(put_short_array(at, stops->count) - out->data);
    for (const struct slide_stop *stop = stops->each; stop < stops->each + stops->count; stop++) {
        const struct body *body = stop->obstacle.owner;
        pack_array(out, 4);
        pack_text(out, call->options.others.names[stop->obstacle.group]);
        if (!buffer_reserve(out, body->wire_id_size + 18U))
            return;
        at = put_double(put_double(put_id(out->data + out->size, body), stop->normal.x),
                        stop->normal.y);
        out->size = (size_t)(at - out->data);
    }
}

/* False if the error is set. If the budget runs out, it changes nothing. */
static bool slide_next(struct call *call, struct obstacle_sets *sets, const struct move *step)
{
    struct slide_state *state = state_of(call);
    const struct body *body = sets->mover;
    struct slide slide;
    if (!body) {
        state->done++;
        pack_nil(&call->out);
        return call_reply_fits(call);
    }
    const struct draft_pose *earlier = draft_poses_find(&state->drafts, body);
    struct draft_pose draft =
        earlier ? *earlier : (struct draft_pose){body->pose, body->angle, body};
    if (!slide_body(call, &sets->obstacles, &draft, step, &slide))
        return error_locate(&call->error, "slide %zu, body %s", state->done,
                            id_quote(&step->id).text);
    if (sets->obstacles.out_of_memory)
        return error_no_memory(&call->error);
    if (budget_exhausted(sets->obstacles.budget))
        return true;
    pack_outcome(call, &slide);
    state->done++;
    state->moves[state->move_count++] =
        (struct move){step->id, slide.end, step->angle, slide.has_turned};
    return call_reply_fits(call) &&
           (draft_poses_put(&state->drafts, &draft, slide.end) || error_no_memory(&call->error));
}

/* Some steps, whose bodies and obstacles are looked up together. */
struct step_block {
    size_t count;
    struct move steps[CANDIDATE_BLOCK];
    const struct body *bodies[CANDIDATE_BLOCK];
    struct circle reaches[CANDIDATE_BLOCK];
    struct candidate_block near[PREPARED_SETS];
};

/* A game mostly lists its bodies in the order of their puts, which needs no lookups. */
static const struct body *find_next(struct slide_state *state, const struct set *set,
                                    const struct id *id)
{
    const struct body_table *table = &set->table;
    size_t guess = state->next_item;
    if (guess + BODIES_AHEAD < table->item_count && table->bodies[guess + BODIES_AHEAD]) {
        prefetch(table->bodies[guess + BODIES_AHEAD]);
        body_prefetch(table->bodies[guess + BODIES_AHEAD]);
    }
    uint32_t item = guess < table->item_count && table->bodies[guess]
                        ? body_table_confirm(table, (uint32_t)guess, id)
                        : body_table_find(table, id);
    if (item == NO_ITEM)
        return NULL;
    state->next_item = item + 1;
    return table->bodies[item];
}

static void prepare_block(struct slide_state *state, const struct set *set,
                          const struct obstacle_sets *sets, struct step_block *block)
{
    size_t left = state->steps.count - state->done;
    double drift = state->drafts.drift;
    block->count = left < CANDIDATE_BLOCK ? left : CANDIDATE_BLOCK;
    for (size_t i = 0; i < block->count; i++) {
        moves_copy_at(&state->steps, state->done + i, &block->steps[i]);
        const struct body *body = block->bodies[i] = find_next(state, set, &block->steps[i].id);
        struct point way = block->steps[i].position;
        double length = point_length(way);
        struct circle circle = body ? body_circle(body, &space_plane) : (struct circle){0};
        drift = length < 2 * circle.radius ? greater(drift, length) : drift;
        circle.radius += state->skin;
        if (body && body->form == BODY_DISC)
            circle = disc_reach(circle, way, length);
        else
            circle.radius += length;
        block->reaches[i] = (struct circle){circle.centre, 1.01 * circle.radius};
        if (body && body->shape) {
            prefetch(body->shape);
            prefetch(body->shape->paths);
        }
    }
    for (size_t group = 0; group < sets->count && group < PREPARED_SETS; group++) {
        struct circle reaches[CANDIDATE_BLOCK];
        for (size_t i = 0; i < block->count; i++)
            reaches[i] = (struct circle){block->reaches[i].centre,
                                         block->reaches[i].radius +
                                             (group == sets->drafted_group ? drift : 0)};
        set_candidates_around(sets->queries[group].set, reaches, block->count,
                              block->near[group].each);
        prefetcher_begin(&block->near[group].ahead, sets->queries[group].set,
                         block->near[group].each, block->count);
    }
}

/* False if the error is set. It stops early if the task should pause. */
static bool slide_block(struct call *call, const struct set *set, struct obstacle_sets *sets)
{
    struct step_block block;
    bool is_sound = true;
    prepare_block(state_of(call), set, sets, &block);
    for (size_t i = 0; is_sound && i < block.count && !task_should_pause(&call->task); i++) {
        sets->mover = block.bodies[i];
        sets->expected = (struct course){.from = block.reaches[i].centre};
        for (size_t group = 0; group < sets->count && group < PREPARED_SETS; group++)
            sets->candidates[group] = candidates_next(&block.near[group], i);
        if (!budget_spend(&call->task.budget, SLIDE_COST))
            break;
        is_sound = slide_next(call, sets, &block.steps[i]);
    }
    for (size_t group = 0; group < PREPARED_SETS; group++)
        sets->candidates[group] = NULL;
    return is_sound;
}

static enum step slide_all(struct task *task)
{
    struct call *call = call_of(task);
    struct slide_state *state = state_of(call);
    const struct query own = call_query(call);
    struct listed_queries against;
    if (!own.set || !set_list_queries(call, &own, "against", &against))
        return STEP_DONE;
    if (state->commits && set_is_stored(own.set)) {
        error_set(&call->error, STATUS_UNSUPPORTED,
                  "slide cannot commit to a disk set; create it with keep \"memory\" or "
                  "\"connection\", or give commit: false");
        return STEP_DONE;
    }
    struct obstacle_sets sets = obstacle_sets_of(against.each, against.count, &task->budget);
    sets.drafts = &state->drafts;
    sets.drafted_group = against.own;
    while (state->done < state->steps.count) {
        if (task_should_pause(task))
            return STEP_WORKER;
        if (!slide_block(call, own.set, &sets))
            return STEP_DONE;
    }
    if (!state->commits)
        return STEP_DONE;
    call_change(call)->kind = CHANGE_MOVE;
    call_change(call)->moves = (struct moves){.count = state->move_count, .read = state->moves};
    return call_write_then(call, task_end, 0);
}

static enum step claim_sets(struct task *task)
{
    return set_list_claim(call_of(task), slide_all);
}

static enum step reserve_set(struct task *task)
{
    struct call *call = call_of(task);
    return call_need_writer(call) ? call_reserve(call, claim_sets) : STEP_DONE;
}

static void forget_drafts(struct call *call)
{
    draft_poses_free(&state_of(call)->drafts);
}

static bool read_options(struct call *call)
{
    enum {
        AGAINST,
        MASK,
        SKIN,
        COMMIT,
        COUNT
    };
    static const char *const keys[COUNT] = {"against", "mask", "skin", "commit"};
    const msgpack_object *values[COUNT];
    struct slide_state *state = state_of(call);
    struct error *error = &call->error;
    call->options = (struct query_options){0};
    call->found.out_of_memory = false;
    return call_read_options(call, call_options(call), keys, COUNT, values) &&
           set_list_read(call, values[AGAINST], "against") &&
           filter_read(&call->options.filter, values[MASK], NULL, NULL, 0, NULL, error) &&
           (!values[SKIN] || radius_read(values[SKIN], "skin", &state->skin, error)) &&
           flag_read(values[COMMIT], "commit", &state->commits, error) &&
           (!state->commits || call->grant == GRANT_WRITE ||
            error_set(error, STATUS_DENIED,
                      "slide needs a token that may write, or commit: false"));
}

enum step method_slide(struct call *call)
{
    struct slide_state *state = state_of(call);
    *state = (struct slide_state){.commits = true};
    if (!call_read_set_name(call) || !read_options(call) ||
        !moves_read(&state->steps, call_param(call, 1), &words_of_slide,
                    call_limit(call, LIMIT_ITEMS), call->zone, &call->error))
        return STEP_DONE;
    state->moves = msgpack_zone_malloc(call->zone, state->steps.count * sizeof *state->moves);
    call->clean_up = forget_drafts;
    if (!state->moves || !draft_poses_begin(&state->drafts, state->steps.count)) {
        error_no_memory(&call->error);
        return STEP_DONE;
    }
    pack_array(&call->out, state->steps.count);
    return state->commits ? task_next(&call->task, reserve_set) : claim_sets(&call->task);
}
