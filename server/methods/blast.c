/* blast and sight: what is near, and how much of it is not behind cover. */
#include "codec/fields.h"
#include "codec/filter_wire.h"
#include "codec/id_wire.h"
#include "methods/query_batch.h"
#include "methods/set_list.h"

struct blast_state {
    struct query_batch batch; /* Only for `sight`. */
    struct blast blast;
    struct filter cover_filter;
    struct body_list cover_found;
    size_t done;
    double half_width;
    struct point field_side; /* The direction of its left side, for one who looks along x. */
};

static struct blast_state *state_of(const struct call *call)
{
    return CALL_STATE(call, struct blast_state);
}

static bool open_cover(struct call *call, struct listed_queries *cover)
{
    struct query own = call_query(call);
    own.filter = &state_of(call)->cover_filter;
    own.found = &state_of(call)->cover_found;
    return own.set && set_list_queries(call, &own, "cover", cover);
}

/* The candidates are for the first set, and may be NULL. */
static void gather_cover(struct call *call, const struct listed_queries *cover,
                         const struct body *target, struct course course,
                         struct candidates *candidates)
{
    for (size_t i = 0; i < cover->count; i++)
        query_cover(&cover->each[i], target, &course, i == 0 ? candidates : NULL,
                    &state_of(call)->blast);
}

static bool lacks_memory(const struct blast_state *state)
{
    return state->blast.out_of_memory || state->cover_found.out_of_memory;
}

static double exposure_of(struct call *call, const struct listed_queries *cover,
                          const struct hit *hit)
{
    struct blast *blast = &state_of(call)->blast;
    struct shade shade;
    blast->shade = &shade;
    shade_aim(&shade, blast->centre, blast->radius, (struct field_of_view){.half_width = M_PI},
              body_circle(hit->body, &space_plane));
    if (hit->nearest.distance > 0)
        gather_cover(call, cover, hit->body, cover_course(hit->body, blast), NULL);
    double exposure = blast_exposure(blast, body_solid(hit->body), hit->nearest);
    blast->shade = NULL;
    return exposure;
}

static enum step expose_hits(struct task *task)
{
    struct call *call = call_of(task);
    struct blast_state *state = state_of(call);
    struct listed_queries cover;
    if (!open_cover(call, &cover))
        return STEP_DONE;
    while (state->done < call->found.hit_count) {
        if (task_should_pause(task))
            return STEP_WORKER;
        const struct hit *hit = &call->found.hits[state->done];
        size_t start = call->out.size;
        double exposure = exposure_of(call, &cover, hit);
        answer_pack_hit(call, hit, &exposure, 1);
        state->done += answer_keep(call, start);
        call->found.out_of_memory = lacks_memory(state);
        if (!answer_check(call))
            break;
    }
    return STEP_DONE;
}

static enum step find_hits(struct task *task)
{
    struct call *call = call_of(task);
    const struct query query = call_query(call);
    struct listed_queries cover;
    if (!open_cover(call, &cover))
        return STEP_DONE;
    if (!query_within(&query, state_of(call)->blast.centre, call->options.radius, NULL))
        return answer_check(call) ? STEP_WORKER : STEP_DONE;
    pack_array(&call->out, call->found.hit_count);
    task_next(task, expose_hits);
    return expose_hits(task);
}

static void forget_cover(struct call *call)
{
    state_of(call)->blast =
        (struct blast){.radius = call->options.radius, .budget = &call->task.budget};
    state_of(call)->cover_found = (struct body_list){0};
}

static void free_cover(struct call *call)
{
    blast_free(&state_of(call)->blast);
}

static void clean_up(struct call *call)
{
    query_batch_clean_up(call);
    free_cover(call);
}

/* The first two of the method's own options are `cover` and `cover_mask`. */
static bool prepare(struct call *call, answer_function *answer, struct own_options *own)
{
    struct blast_state *state = state_of(call);
    struct filter *filter = &state->cover_filter;
    *state = (struct blast_state){.blast.budget = &call->task.budget};
    bool read = query_batch_prepare(call, answer, WITH_LIMIT, own) &&
                query_options_read_radius(call) && set_list_read(call, own->values[0], "cover") &&
                (filter_read(filter, own->values[1], NULL, NULL, 0, NULL, &call->error) ||
                 error_locate(&call->error, "cover_mask"));
    call->clean_up = clean_up;
    state->blast.radius = call->options.radius;
    filter->excluded = call->options.filter.excluded;
    filter->excluded_count = call->options.filter.excluded_count;
    filter->active |= filter->excluded_count > 0;
    return read;
}

enum step method_blast(struct call *call)
{
    struct own_options own = {.keys = {"cover", "cover_mask"}};
    bool read = prepare(call, NULL, &own) &&
                (point_read(call_param(call, 1), &state_of(call)->blast.centre, &call->error) ||
                 error_locate(&call->error, "point"));
    return read ? set_list_claim(call, find_hits) : STEP_DONE;
}

static void keep_in_field(struct body_list *found, const struct body *looker,
                          struct field_of_view field)
{
    size_t near = found->count;
    found->count = 0;
    for (size_t i = 0; i < near; i++) {
        const struct body *body = found->bodies[found->count] = found->bodies[i];
        struct circle circle = body_circle(body, &space_plane);
        struct point way = point_sub(circle.centre, looker->pose.position);
        found->count += (body != looker) & (field_depth(field, way) >=
                                            -circle.radius - ROUNDING_SLACK * point_magnitude(way));
    }
}

static void keep_seen(struct call *call, const struct listed_queries *cover,
                      struct field_of_view field)
{
    struct body_list *found = &call->found;
    struct blast *blast = &state_of(call)->blast;
    struct course courses[CANDIDATE_BLOCK];
    struct candidate_block near;
    size_t count = found->count;
    found->count = 0;
    for (size_t first = 0; first < count && !budget_exhausted(blast->budget);
         first += CANDIDATE_BLOCK) {
        size_t block = count - first < CANDIDATE_BLOCK ? count - first : CANDIDATE_BLOCK;
        for (size_t i = 0; i < block; i++)
            courses[i] = cover_course(found->bodies[first + i], blast);
        if (cover->count > 0)
            query_candidates_along(cover->each, courses, block, &near);
        for (size_t i = 0; i < block && budget_spend(blast->budget, 4); i++) {
            const struct body *body = found->bodies[first + i];
            shade_aim(blast->shade, blast->centre, blast->radius, field,
                      body_circle(body, &space_plane));
            gather_cover(call, cover, body, courses[i],
                         cover->count > 0 ? candidates_next(&near, i) : NULL);
            if (blast_sees(blast, body_solid(body), field))
                found->bodies[found->count++] = body;
        }
    }
}

/* Fills call->found with the bodies that the looker sees, in id order. */
static void look(struct call *call, const struct query *query, struct listed_queries *cover,
                 const struct body *looker)
{
    struct blast_state *state = state_of(call);
    struct body_list *found = &call->found;
    const struct pose pose = body_full_pose(looker);
    const struct field_of_view field = {
        {pose.cosine, pose.sine}, state->half_width, state->field_side};
    const struct id id = body_id(looker);
    struct shade shade;
    filter_ignore(&cover->own_filter, &id);
    state->blast.shade = &shade;

    state->blast.centre = looker->pose.position;
    query_near(query, (struct circle){state->blast.centre, state->blast.radius}, 0);
    keep_in_field(found, looker, field);
    keep_seen(call, cover, field);
    state->blast.shade = NULL;

    bodies_sort(found->bodies, found->count, query->budget);
    found->count = found->count < call->options.limit ? found->count : call->options.limit;
    found->out_of_memory |= lacks_memory(state);
    filter_ignore(&cover->own_filter, NULL);
}

static size_t answer_sight(struct call *call, const struct query *query, size_t most)
{
    const struct query whole = call_query(call); /* The other may be of a subset. */
    struct listed_queries cover;
    size_t done = 0;
    if (!open_cover(call, &cover))
        return 0;
    for (; done < most && !task_should_pause(&call->task) && answer_check(call); done++) {
        size_t index = batch_of(call)->done + done;
        size_t start = call->out.size;
        struct id id;
        if (!id_read(&call_param(call, 1)->via.array.ptr[index], &id, &call->error))
            return error_locate(&call->error, "id %zu", index);
        const struct body *looker = query_find(&whole, &id);
        budget_spend(query->budget, 8);
        if (looker) {
            look(call, query, &cover, looker);
            answer_pack_ids(call, 0, call->found.count);
        } else {
            pack_nil(&call->out);
        }
        if (!answer_keep(call, start))
            break;
    }
    return done;
}

enum step method_sight(struct call *call)
{
    static const struct part_hooks part_hooks = {forget_cover, free_cover};
    struct own_options own = {.keys = {"cover", "cover_mask", "width"}};
    struct error *error = &call->error;
    msgpack_object_array ids;
    double width = 2 * M_PI;
    bool read = prepare(call, answer_sight, &own) &&
                (!own.values[2] || radius_read(own.values[2], "width", &width, error)) &&
                list_read(call_param(call, 1), "ids", SIZE_MAX, &ids, error) &&
                query_batch_many(call, ids.size, "ids");
    double half = state_of(call)->half_width = lesser(width / 2, M_PI);
    state_of(call)->field_side = (struct point){cos(half), sin(half)};
    batch_of(call)->part_hooks = &part_hooks;
    return read ? query_batch_begin(call) : STEP_DONE;
}
