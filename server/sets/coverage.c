#include "sets/coverage.h"

#include "base/prefetch.h"
#include "geometry/core/extent.h"

#define CLIP_CORNERS 256
#define AHEAD ((size_t)4)
#define STRETCH 5000000 /* Of work, in budget units. */

struct site {
    struct body *body; /* Retained. Only its id, mask and props are read. */
    bool chosen;
};

static enum coverage_progress out_of_memory(struct error *error)
{
    error_no_memory(error);
    return COVERAGE_FAILED;
}

enum coverage_progress coverage_gather(struct coverage *job, const struct query *query,
                                       struct error *error)
{
    const struct body_table *table = &query->set->table;
    size_t most = job->limits->of[LIMIT_SITES];
    if (!job->sites && mem_has_room(table->count * (sizeof *job->sites + sizeof *job->points))) {
        job->sites = mem_resize(NULL, table->count, sizeof *job->sites);
        job->points = mem_resize(NULL, table->count, sizeof *job->points);
        job->keep = query->set->keep;
    }
    if (!job->sites || !job->points)
        return out_of_memory(error);
    for (; job->done < table->item_count && job->count <= most; job->done++) {
        struct body *body = table->bodies[job->done];
        bool chosen = body && filter_passes(query->filter, body, query->budget);
        bool is_site = chosen || (body && job->iterations > 0);
        if (is_site)
            job->points[job->count] = job->space->centroid(body_solid(body), query->budget);
        if (!budget_spend(query->budget, 16))
            return COVERAGE_MORE;
        if (is_site) {
            body_retain(body);
            job->sites[job->count++] = (struct site){body, chosen};
        }
    }
    job->done = 0;
    if (job->count > most)
        error_set(error, STATUS_TOO_LARGE, "there may be at most %zu sites", most);
    else if (job->count == 0)
        error_set(error, STATUS_BAD_REQUEST, "there are no sites: %s",
                  table->count ? "no body passes the filters" : "the set is empty");
    return job->count > 0 && job->count <= most ? COVERAGE_DONE : COVERAGE_FAILED;
}

static struct box default_bounds(const struct coverage *job)
{
    struct extent extent;
    extent_begin(&extent, !job->space->flat);
    for (size_t i = 0; i < job->count; i++)
        extent_add(&extent, box_around(job->points[i], 0));
    struct box box = extent_box(&extent);
    double side = greater(span_width(box), box.max.y - box.min.y);
    /* No less than rounding can see. */
    double margin = greater(side > 0 ? side / 10 : 1, 64 * overlay_tolerance(box));
    struct box world = {{-MAX_MAGNITUDE, -MAX_MAGNITUDE}, {MAX_MAGNITUDE, MAX_MAGNITUDE}};
    world =
        box_intersection(world, (struct box){point_scale(job->space->seam, -1), job->space->seam});
    struct box grown = box_grown(box, margin);
    if (span_width(box) + 2 * margin >= 2 * job->space->seam.x) {
        grown.min.x = world.min.x;
        grown.max.x = world.max.x;
    }
    return (struct box){box_clamp(world, space_wrap(job->space, grown.min)),
                        box_clamp(world, space_wrap(job->space, grown.max))};
}

static enum coverage_progress explain_failure(const struct coverage *job, struct error *error)
{
    if (job->cells.overlay.too_large)
        error_set(error, STATUS_TOO_LARGE, "the clip, or a cell, would have more than %zu vertices",
                  job->limits->of[LIMIT_VERTICES]);
    else if (job->cells.overlay.failed)
        error_no_memory(error);
    else
        error_set(error, STATUS_BAD_GEOMETRY, "the clip has no area");
    return COVERAGE_FAILED;
}

static enum coverage_progress begin(struct coverage *job, struct budget *budget,
                                    struct error *error)
{
    if (!job->clip) {
        struct shape_builder builder = {0};
        shape_builder_box(&builder, default_bounds(job));
        job->clip = shape_builder_finish(&builder);
        shape_builder_free(&builder);
        if (!job->clip || !job->space->adopt(job->clip))
            return out_of_memory(error);
    }
    job->result = set_new(job->space, job->keep, 0);
    if (!job->result)
        return out_of_memory(error);
    if (!cells_begin(&job->cells, job->space, (struct solid){job->clip, &pose_none}, CLIP_CORNERS,
                     job->limits->of[LIMIT_VERTICES], budget))
        return explain_failure(job, error);
    job->cells.range = job->range;
    return COVERAGE_MORE;
}

/* Takes the shape, which may be NULL for a point at the site. */
static bool add_body(struct coverage *job, size_t site, struct shape *shape, struct error *error)
{
    const struct body *source = job->sites[site].body;
    struct id id = body_id(source);
    struct body *body = body_new(&id, source->props_size ? body_props(source) : (struct text){0});
    if (!body || (shape && !job->space->adopt(shape))) {
        body_release(body);
        shape_free(shape);
        return error_no_memory(error);
    }
    body->mask = source->mask;
    body->shape = shape;
    body->pose.position = shape ? body->pose.position : job->points[site];
    set_put(job->result, body);
    size_t most = job->limits->of[LIMIT_COVERAGE_VERTICES];
    return job->result->vertices <= most ||
           error_set(error, STATUS_TOO_LARGE, "the cells would have more than %zu vertices", most);
}

static void move_site(struct coverage *job, size_t cell)
{
    size_t site = cells_site(&job->cells, cell);
    struct point from = job->points[site];
    struct point to;
    if (!job->sites[site].chosen || !cells_centroid(&job->cells, cell, &to))
        return;
    if (job->step < 1)
        to = job->space->between(from, to, job->step);
    job->points[site] = to;
    job->shift = greater(job->shift, job->space->distance(from, to));
}

/* Cells come in the order of their places, which is not that of the sites. */
static void prefetch_sites(const struct coverage *job)
{
    if (job->done + 2 * AHEAD >= job->count)
        return;
    prefetch(&job->sites[cells_site(&job->cells, job->done + 2 * AHEAD)]);
    const struct body *body = job->sites[cells_site(&job->cells, job->done + AHEAD)].body;
    prefetch(&body->mask);
    prefetch(body->tail);
}

static bool take_step(struct coverage *job, struct error *error)
{
    size_t site = cells_site(&job->cells, job->done);
    if (job->settled || job->iterations == 0)
        prefetch_sites(job);
    if (job->settled)
        return add_body(job, site, NULL, error);
    if (job->iterations > 0) {
        move_site(job, job->done);
        return true;
    }
    struct shape *shape = cells_shape(&job->cells, job->done);
    return !shape || add_body(job, site, shape, error);
}

static enum coverage_progress work(struct coverage *job, struct budget *budget, struct error *error)
{
    if (!job->result)
        return begin(job, budget, error);
    if (!job->divided) {
        job->divided = cells_divide(&job->cells, job->points, job->count);
        job->shift = 0;
    }
    for (; job->done < job->count && !job->cells.overlay.failed; job->done++) {
        if (!budget_spend(budget, 32) || budget->spent > STRETCH)
            return COVERAGE_MORE;
        if (!take_step(job, error))
            return COVERAGE_FAILED;
    }
    if (job->cells.overlay.failed)
        return explain_failure(job, error);
    if (job->iterations == 0 || job->settled)
        return COVERAGE_DONE;
    job->settled = ++job->rounds == job->iterations || job->shift <= job->tolerance;
    job->divided = job->settled;
    job->done = 0;
    return COVERAGE_MORE;
}

enum coverage_progress coverage_work(struct coverage *job, struct budget *budget,
                                     struct error *error)
{
    mem_obey_cap(true);
    enum coverage_progress progress = work(job, budget, error);
    mem_obey_cap(false);
    return progress;
}

void coverage_free(struct coverage *job)
{
    for (size_t i = 0; i < job->count; i++)
        body_release(job->sites[i].body);
    mem_free(job->sites);
    mem_free(job->points);
    shape_free(job->clip);
    cells_free(&job->cells);
    set_free(job->result);
    mem_free(job);
}
