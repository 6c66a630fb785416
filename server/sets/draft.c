#include "sets/draft.h"

#include <stdlib.h>

#include "base/mem.h"

/* Below this, slots answer as quickly as a raster would. */
#define LEAST_VERTICES 16

/* For more zones than this, if they are that small on average, it would double the set's memory. */
#define MOST_SMALL_ZONES 500000

struct zone {
    struct body *body; /* Retained. Only its id and shape are read while building. */
    uint32_t item;
};

struct draft {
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

bool draft_is_due(const struct set *set)
{
    return set->zone_changes > set->rastered_changes && (set->raster || wants_raster(set));
}

size_t draft_cost(const struct set *set)
{
    return 16 * set->roster.item_count;
}

struct draft *draft_take(const struct set *set)
{
    struct draft *draft = mem_alloc(sizeof *draft + set->roster.count * sizeof(struct zone));
    if (!draft)
        return NULL;
    *draft = (struct draft){set->space,         set->serial,       set->cell_hint,
                            set->zone_vertices, set->zone_changes, .count = 0};
    for (size_t i = 0; i < set->roster.item_count && wants_raster(set); i++) {
        struct body *body = set->roster.bodies[i];
        if (body && body_is_zone(body)) {
            body_retain(body);
            draft->zones[draft->count++] = (struct zone){body, (uint32_t)i};
        }
    }
    return draft;
}

static int compare_zones(const void *a, const void *b)
{
    return body_compare(((const struct zone *)a)->body, ((const struct zone *)b)->body);
}

bool draft_build(struct draft *draft, struct budget *budget)
{
    if (draft->count == 0)
        return true;
    struct raster_source *sources = mem_resize(NULL, draft->count, sizeof *sources);
    if (!sources)
        return false;
    /* The raster then gives its answers in id order. */
    qsort(draft->zones, draft->count, sizeof *draft->zones, compare_zones);
    for (size_t i = 0; i < draft->count; i++)
        sources[i] = (struct raster_source){draft->space->chart(draft->zones[i].body->shape),
                                            draft->zones[i].item};
    mem_obey_cap(true);
    draft->raster = raster_build(sources, draft->count, draft->cell_hint, budget);
    mem_obey_cap(false);
    mem_free(sources);
    return draft->raster != NULL;
}

static bool is_left_out(const void *set, uint32_t item)
{
    return !((const struct set *)set)->roster.bodies[item]->in_raster;
}

bool draft_install(struct draft *draft, struct set *set)
{
    if (draft->serial != set->serial || draft->zone_changes <= set->rastered_changes)
        return false;
    struct body **bodies = set->roster.bodies;
    for (size_t i = 0; i < set->roster.item_count; i++) {
        if (bodies[i])
            bodies[i]->in_raster = false;
    }
    for (size_t i = 0; i < draft->count; i++) {
        struct zone zone = draft->zones[i];
        if (bodies[zone.item] == zone.body)
            zone.body->in_raster = body_is_zone(zone.body);
    }
    slots_mark(&set->slots, is_left_out, set);
    struct raster *old = set->raster;
    set->raster = draft->raster;
    draft->raster = old;
    set->rastered_changes = draft->zone_changes;
    return true;
}

size_t draft_weight(const struct draft *draft)
{
    return draft ? 64 * draft->vertices + raster_bytes(draft->raster) / 64 : 0;
}

void draft_free(struct draft *draft)
{
    if (!draft)
        return;
    for (size_t i = 0; i < draft->count; i++)
        body_release(draft->zones[i].body);
    raster_free(draft->raster);
    mem_free(draft);
}
