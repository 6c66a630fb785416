/* contains, closest, within and raycast, for one point or many. */
#include "codec/fields.h"
#include "methods/query_batch.h"
#include "sets/validate.h"

/* The next `count` points of a parameter. */
static bool read_block(struct call *call, size_t param, const char *what, struct point *points,
                       size_t count)
{
    const msgpack_object *source = call_param(call, param);
    const struct space *space = task_set(&call->task, 0)->space;
    struct error *error = &call->error;
    for (size_t i = 0; i < count; i++) {
        size_t index = batch_of(call)->done + i;
        bool read = batch_of(call)->many ? points_read_one(source, index, &points[i], error)
                                         : point_read(source, &points[i], error);
        if (!read || !validate_point(space, points[i], error))
            return batch_of(call)->many ? error_locate(error, "%s %zu", what, index)
                                        : error_locate(error, "%s", what);
        points[i] = space_wrap(space, points[i]);
    }
    return true;
}

/* A block's last search may have overdrawn the budget. Answers with no props still cost nothing. */
static bool keep_found(struct call *call, size_t start)
{
    return !call->options.props || answer_keep(call, start);
}

static size_t answer_contains(struct call *call, const struct query *query, size_t most)
{
    struct point points[QUERY_BLOCK];
    size_t ends[QUERY_BLOCK];
    if (!read_block(call, 1, "point", points, most))
        return 0;
    size_t found = query_contains(query, points, most, ends);
    for (size_t i = 0; i < found; i++) {
        size_t start = call->out.size;
        answer_pack_ids(call, i > 0 ? ends[i - 1] : 0, ends[i]);
        if (!keep_found(call, start))
            return i;
    }
    return found;
}

static size_t answer_closest(struct call *call, const struct query *query, size_t most)
{
    struct point points[QUERY_BLOCK];
    struct hit hits[QUERY_BLOCK];
    if (!read_block(call, 1, "point", points, most))
        return 0;
    size_t found = query_closest(query, points, most, call->options.radius, hits);
    for (size_t i = 0; i < found; i++) {
        size_t start = call->out.size;
        answer_pack_hit(call, &hits[i], NULL, 0);
        if (!keep_found(call, start))
            return i;
    }
    return found;
}

static size_t answer_within(struct call *call, const struct query *query, size_t most)
{
    struct point points[QUERY_BLOCK];
    struct candidates candidates[CANDIDATE_BLOCK];
    size_t done = 0;
    bool has_candidates = call->options.radius < INFINITY;
    most = most < CANDIDATE_BLOCK ? most : CANDIDATE_BLOCK;
    if (!read_block(call, 1, "point", points, most))
        return 0;
    if (has_candidates)
        query_candidates_within(query, points, most, call->options.radius, candidates);
    for (; done < most && !task_should_pause(&call->task) && !call->out.failure; done++) {
        size_t start = call->out.size;
        if (!query_within(query, points[done], call->options.radius,
                          has_candidates ? &candidates[done] : NULL))
            break;
        pack_array(&call->out, call->found.hit_count);
        for (size_t i = 0; i < call->found.hit_count; i++)
            answer_pack_hit(call, &call->found.hits[i], NULL, 0);
        if (!answer_keep(call, start))
            break;
    }
    return done;
}

static size_t answer_raycast(struct call *call, const struct query *query, size_t most)
{
    struct point from[CANDIDATE_BLOCK] = {0};
    struct point to[CANDIDATE_BLOCK] = {0};
    struct ray rays[CANDIDATE_BLOCK];
    struct candidates candidates[CANDIDATE_BLOCK];
    size_t done = 0;
    most = most < CANDIDATE_BLOCK ? most : CANDIDATE_BLOCK;
    if (!validate_flat(query->set->space, "raycast", &call->error) ||
        !read_block(call, 1, "from point", from, most) ||
        !read_block(call, 2, "to point", to, most))
        return 0;
    for (size_t i = 0; i < most; i++)
        rays[i] = ray_between(from[i], to[i]);
    query_candidates_along(query, rays, most, candidates);
    for (; done < most && !task_should_pause(&call->task); done++) {
        size_t start = call->out.size;
        struct ray_hit first;
        query_raycast(query, &rays[done], &candidates[done], &first);
        const struct hit hit = {first.body, {first.impact.distance, first.impact.point}};
        answer_pack_hit(call, &hit, (double[]){first.impact.normal.x, first.impact.normal.y}, 2);
        if (!answer_keep(call, start))
            break;
    }
    return done;
}

static bool read_many(struct call *call)
{
    size_t count;
    return points_count(call_param(call, 1), &count, &call->error) &&
           query_batch_many(call, count, "points");
}

static bool read_radius(struct call *call)
{
    const msgpack_object *radius = call_param(call, 2);
    return value_absent(radius) ||
           radius_read(radius, "radius", &call->options.radius, &call->error);
}

static bool read_ray_ends(struct call *call)
{
    size_t count;
    return points_count(call_param(call, 2), &count, &call->error) &&
           (count == batch_of(call)->count ||
            error_set(&call->error, STATUS_BAD_REQUEST,
                      "there are %zu from points but %zu to points", batch_of(call)->count, count));
}

static enum step begin_if(bool read, struct call *call)
{
    return read ? query_batch_begin(call) : STEP_DONE;
}

static bool prepare_contains(struct call *call)
{
    bool read = query_batch_prepare(call, answer_contains, WITH_LIMIT);
    batch_of(call)->needs_raster = true;
    return read;
}

enum step method_contains(struct call *call)
{
    return begin_if(prepare_contains(call), call);
}

enum step method_contains_many(struct call *call)
{
    return begin_if(prepare_contains(call) && read_many(call), call);
}

enum step method_closest(struct call *call)
{
    return begin_if(query_batch_prepare(call, answer_closest, WITH_PROPS) && read_radius(call),
                    call);
}

enum step method_closest_many(struct call *call)
{
    return begin_if(query_batch_prepare(call, answer_closest, WITH_PROPS) && read_many(call) &&
                        read_radius(call),
                    call);
}

enum step method_within(struct call *call)
{
    return begin_if(query_batch_prepare(call, answer_within, WITH_LIMIT) && read_radius(call),
                    call);
}

enum step method_within_many(struct call *call)
{
    return begin_if(query_batch_prepare(call, answer_within, WITH_LIMIT) && read_many(call) &&
                        read_radius(call),
                    call);
}

enum step method_raycast(struct call *call)
{
    return begin_if(query_batch_prepare(call, answer_raycast, WITH_PROPS), call);
}

enum step method_raycast_many(struct call *call)
{
    return begin_if(query_batch_prepare(call, answer_raycast, WITH_PROPS) && read_many(call) &&
                        read_ray_ends(call),
                    call);
}
