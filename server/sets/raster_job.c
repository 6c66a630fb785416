#include "sets/raster_job.h"

#include <stdlib.h>

#include "base/mem.h"
#include "sets/snapshot.h"

/* Below this, slots answer as quickly as a raster would. */
#define LEAST_VERTICES 16

/* For more zones than this, if they are that small on average, it would double the set's memory. */
#define MOST_SMALL_ZONES 500000

struct zone {
    struct body *body; /* Retained. Only its id and shape are read while building. */
    uint32_t item;
};

struct raster_job {
    const struct space *space;
    uint64_t serial;
    double cell_hint;
    size_t vertices;
    uint64_t zone_changes;
    struct raster *raster;
    size_t count;
    struct zone zones[];
};

static bool wants_raster(const struct set *set)
{
    return set->zone_vertices >=
           LEAST_VERTICES * (set->zone_count > MOST_SMALL_ZONES ? set->zone_count : 1);
}

bool raster_job_is_due(const struct set *set)
{
    return set->zone_changes > set->rastered_changes && (set->raster || wants_raster(set));
}

size_t raster_job_cost(const struct set *set)
{
    return 16 * set->table.item_count;
}

struct raster_job *raster_job_take(const struct set *set)
{
    struct raster_job *job = mem_alloc(sizeof *job + set->table.count * sizeof(struct zone));
    if (!job)
        return NULL;
    *job = (struct raster_job){set->space,         set->serial,       set->cell_hint,
                               set->zone_vertices, set->zone_changes, .count = 0};
    for (size_t i = 0; i < set->table.item_count && wants_raster(set); i++) {
        struct body *body = set->table.bodies[i];
        if (body && body_is_zone(body)) {
            body_retain(body);
            job->zones[job->count++] = (struct zone){body, (uint32_t)i};
        }
    }
    return job;
}

static int compare_zones(const void *a, const void *b)
{
    return body_compare(((const struct zone *)a)->body, ((const struct zone *)b)->body);
}

bool raster_job_build(struct raster_job *job, size_t spare_bytes, struct budget *budget)
{
    if (job->count == 0)
        return true;
    struct raster_source *sources =
        mem_has_room_for_cache(0) ? mem_resize(NULL, job->count, sizeof *sources) : NULL;
    if (!sources)
        return false;
    /* The raster then gives its answers in id order. */
    qsort(job->zones, job->count, sizeof *job->zones, compare_zones);
    for (size_t i = 0; i < job->count; i++)
        sources[i] = (struct raster_source){job->space->chart(job->zones[i].body->shape),
                                            job->zones[i].item};
    mem_obey_cap(true);
    job->raster = raster_build(sources, job->count, job->cell_hint, spare_bytes, budget);
    mem_obey_cap(false);
    mem_free(sources);
    return job->raster && mem_has_room_for_cache(0);
}

static bool is_left_out(const void *set, uint32_t item)
{
    return !((const struct set *)set)->table.bodies[item]->in_raster;
}

bool raster_job_install(struct raster_job *job, struct set *set)
{
    if (job->serial != set->serial || job->zone_changes <= set->rastered_changes)
        return false;
    set_unshare(set);
    struct body *const *bodies = set->table.bodies;
    bool *included = mem_must_zeroed(set->table.item_count, sizeof *included);
    for (size_t i = 0; i < job->count; i++) {
        const struct body *body = bodies[job->zones[i].item];
        /* A copy of the body, made for a snapshot, has the same shape. */
        included[job->zones[i].item] =
            body && body->shape == job->zones[i].body->shape && body_is_zone(body);
    }
    for (uint32_t item = 0; item < set->table.item_count; item++) {
        if (bodies[item] && bodies[item]->in_raster != included[item])
            set_own_body(set, item)->in_raster = included[item];
    }
    mem_free(included);
    slots_mark(&set->slots, is_left_out, set);
    struct raster *old = set->raster;
    set->raster = job->raster;
    job->raster = old;
    set->rastered_changes = job->zone_changes;
    return true;
}

void set_drop_raster(struct set *set)
{
    struct raster_job none = {.serial = set->serial, .zone_changes = UINT64_MAX};
    if (set->raster && raster_job_install(&none, set)) {
        raster_free(none.raster);
        set->rastered_changes = 0;
    }
}

size_t raster_job_weight(const struct raster_job *job)
{
    return job ? 64 * job->vertices + raster_bytes(job->raster) / 64 : 0;
}

void raster_job_free(struct raster_job *job)
{
    if (!job)
        return;
    for (size_t i = 0; i < job->count; i++)
        body_release(job->zones[i].body);
    raster_free(job->raster);
    mem_free(job);
}
