#include "sets/obstacle_sets.h"

#include <stdlib.h>

#include "base/list.h"
#include "geometry/collide/cast.h"
#include "geometry/collide/entrance.h"

struct broad_phase {
    struct search search;
    const struct query *query;
    const struct draft_poses *drafts;
    const struct body *mover;
    size_t group;
    bool is_sweep; /* Otherwise the search is of a disc. */
    const struct swath *swath;
    double margin; /* How much wider than the swath the search is. */
    obstacle_visitor *visit;
    void *context;
};

static void offer(struct broad_phase *phase, const struct body *body, const struct pose *pose)
{
    struct obstacle obstacle = obstacle_of(body, phase->group);
    obstacle.solid.pose = pose;
    phase->visit(phase->context, &obstacle);
    if (phase->is_sweep || phase->swath->length < 0)
        phase->search.radius = greater(phase->swath->length, 0);
}

static void offer_body(struct search *search, uint32_t item)
{
    struct broad_phase *phase = CONTAINER_OF(search, struct broad_phase, search);
    const struct body *body =
        phase->swath->length >= 0 ? query_candidate(phase->query, item) : NULL;
    if (!body || body == phase->mover)
        return;
    const struct draft_pose *draft = phase->drafts ? draft_poses_find(phase->drafts, body) : NULL;
    if (!(draft && phase->drafts->slots.root))
        offer(phase, body, draft ? &draft->pose : &body->pose);
}

static void offer_draft(struct search *search, uint32_t place)
{
    struct broad_phase *phase = CONTAINER_OF(search, struct broad_phase, search);
    const struct draft_pose *draft = &phase->drafts->each[place];
    if (phase->swath->length >= 0 && draft->body != phase->mover &&
        query_candidate(phase->query, draft->body->item))
        offer(phase, draft->body, &draft->pose);
}

static void aim(struct broad_phase *phase, void (*visit)(struct search *, uint32_t))
{
    const struct swath *swath = phase->swath;
    phase->is_sweep = swath->length > 0;
    phase->search =
        (struct search){.centre = swath->from,
                        .radius = phase->is_sweep ? swath->length : swath->width + phase->margin,
                        .budget = phase->query->budget,
                        .visit = visit,
                        .swell = swath->swell,
                        .any_order = !phase->is_sweep};
}

static void search_set(struct broad_phase *phase, struct candidates *candidates)
{
    const struct swath *swath = phase->swath;
    aim(phase, offer_body);
    if (swath->length < 0 || (candidates && candidates_settle(candidates, &phase->search)))
        return;
    if (phase->is_sweep)
        set_sweep(phase->query->set, &phase->search, swath->direction,
                  swath->width + phase->margin);
    else
        set_search(phase->query->set, &phase->search, swath->from, NULL);
}

static void search_drafts(struct broad_phase *phase)
{
    const struct swath *swath = phase->swath;
    aim(phase, offer_draft);
    if (phase->is_sweep)
        slots_sweep(&phase->drafts->slots, &phase->search, swath->direction, swath->width);
    else if (swath->length == 0)
        slots_search(&phase->drafts->slots, &phase->search);
}

/* candidates_settle checks its length. */
static bool is_expected_sweep(const struct swath *swath, const struct course *expected)
{
    return swath->length > 0 && expected->length > 0 && point_equal(swath->from, expected->from) &&
           point_equal(swath->direction, expected->direction) && swath->width <= expected->width;
}

/* The usual search of a slide. False, having visited none, if the candidates do not cover it. */
static inline bool search_candidates(const struct obstacle_sets *sets, size_t group,
                                     const struct swath *swath, obstacle_visitor *visit,
                                     void *context)
{
    const struct query *query = &sets->queries[group];
    const struct candidates *candidates = group < PREPARED_SETS ? sets->candidates[group] : NULL;
    const struct draft_poses *drafts = group == sets->drafted_group ? sets->drafts : NULL;
    double reach = point_magnitude(point_sub(swath->from, sets->expected.from)) + swath->width;
    if (!candidates || sets->expected.length > 0 || swath->length != 0 || swath->swell > 0 ||
        (drafts && drafts->slots.root) ||
        (reach + (drafts ? drafts->drift : 0)) * (1 + ROUNDING_SLACK) > candidates->complete)
        return false;
    budget_spend(query->budget, candidates->work);
    for (size_t i = 0; i < candidates->count && swath->length == 0; i++) {
        const struct body *body = query_candidate(query, candidates->items[i]);
        if (!body || body == sets->mover)
            continue;
        const struct draft_pose *draft = drafts ? draft_poses_find(drafts, body) : NULL;
        struct obstacle obstacle = obstacle_of(body, group);
        obstacle.solid.pose = draft ? &draft->pose : &body->pose;
        visit(context, &obstacle);
    }
    return true;
}

__attribute__((noinline)) static void search_group(struct obstacle_sets *sets, size_t group,
                                                   const struct swath *swath,
                                                   obstacle_visitor *visit, void *context)
{
    struct broad_phase phase; /* `aim` fills in the rest. */
    struct candidates *candidates = NULL;
    phase.query = &sets->queries[group];
    phase.drafts = group == sets->drafted_group ? sets->drafts : NULL;
    phase.mover = sets->mover;
    phase.group = group;
    phase.swath = swath;
    phase.margin = phase.drafts ? phase.drafts->drift : 0;
    phase.visit = visit;
    phase.context = context;
    if (group < PREPARED_SETS && is_expected_sweep(swath, &sets->expected)) {
        candidates = sets->candidates[group];
        sets->candidates[group] = NULL;
    }
    search_set(&phase, candidates);
    if (phase.drafts && phase.drafts->slots.root)
        search_drafts(&phase);
}

static void search_sets(struct obstacles *obstacles, const struct swath *swath,
                        obstacle_visitor *visit, void *context)
{
    struct obstacle_sets *sets = CONTAINER_OF(obstacles, struct obstacle_sets, obstacles);
    for (size_t i = 0; i < sets->count; i++) {
        if (!search_candidates(sets, i, swath, visit, context))
            search_group(sets, i, swath, visit, context);
        obstacles->out_of_memory |= sets->queries[i].found->out_of_memory;
    }
}

static bool comes_before(const struct obstacle *a, const struct obstacle *b)
{
    int order = body_compare(a->owner, b->owner);
    return order < 0 || (order == 0 && a->group < b->group);
}

struct obstacle_sets obstacle_sets_of(const struct query *queries, size_t count,
                                      struct budget *budget)
{
    return (struct obstacle_sets){
        .obstacles = {.search = search_sets, .before = comes_before, .budget = budget},
        .queries = queries,
        .count = count};
}

static int compare_hits(const void *first, const void *second)
{
    const struct ray_hit *a = first;
    const struct ray_hit *b = second;
    if (a->impact.distance != b->impact.distance)
        return a->impact.distance < b->impact.distance ? -1 : 1;
    int order = body_compare(a->body, b->body);
    return order ? order : (a->group > b->group) - (a->group < b->group);
}

/* A hit in the middle of an edge, away from the ray's start, stands as it is. */
static struct ray_hit settle(struct obstacles *obstacles, const struct ray *ray, struct ray_hit hit,
                             bool skips_inside)
{
    struct impact *impact = &hit.impact;
    if (skips_inside) {
        struct circle circle = solid_circle(body_solid(hit.body));
        double scale = point_magnitude(circle.centre) + circle.radius +
                       point_magnitude(hit.body->pose.position);
        if (impact->at_vertex || impact->distance <= 8 * CONTACT_TOLERANCE * scale) {
            struct obstacle entered = entrance_find(obstacles, ray, impact);
            hit.body = entered.owner;
            hit.group = entered.group;
        }
    } else if (impact->at_vertex) {
        impact->normal =
            outline_normal_at(obstacles, ray->from, impact->point, ray->direction, impact->normal);
    }
    return hit;
}

struct ray_hit obstacle_sets_raycast(struct obstacle_sets *sets, const struct ray *ray,
                                     struct candidates *candidates, bool skips_inside)
{
    struct ray_hit best = {.impact.distance = ray->length};
    /* The first set comes last, as it may be one of the past, whose bodies cost more. */
    for (size_t i = sets->count; i-- > 0;) {
        struct ray_hit hit;
        query_raycast(&sets->queries[i], ray, best.impact.distance, i == 0 ? candidates : NULL,
                      &hit);
        hit.group = i;
        if (hit.body && (!best.body || compare_hits(&hit, &best) < 0))
            best = hit;
    }
    return best.body ? settle(&sets->obstacles, ray, best, skips_inside) : best;
}

struct piercing {
    struct swath swath;
    struct obstacles *obstacles;
    const struct ray *ray;
    bool skips_inside;
    size_t limit;
    struct ray_hits *list;
};

static void keep_first(struct piercing *piercing)
{
    struct ray_hits *list = piercing->list;
    if (list->count > 1 && budget_spend(piercing->obstacles->budget, 16 * list->count))
        qsort(list->hits, list->count, sizeof *list->hits, compare_hits);
    if (list->count >= piercing->limit) {
        list->count = piercing->limit;
        piercing->swath.length = list->hits[list->count - 1].impact.distance;
    }
}

static void pierce_body(void *context, const struct obstacle *obstacle)
{
    struct piercing *piercing = context;
    struct ray_hits *list = piercing->list;
    struct budget *budget = piercing->obstacles->budget;
    struct lone_obstacle lone = lone_obstacle_of(*obstacle, budget);
    struct ray_hit hit = {.body = obstacle->owner, .group = obstacle->group};
    if (!ray_hits(piercing->ray, obstacle->solid, piercing->swath.length, &hit.impact, budget))
        return;
    hit = settle(&lone.obstacles, piercing->ray, hit, piercing->skips_inside);
    if (hit.body)
        obstacles_append(piercing->obstacles, &list->hits, &list->count, &list->capacity, &hit,
                         sizeof hit);
    if (list->count / 2 >= piercing->limit)
        keep_first(piercing);
}

void obstacle_sets_pierce(struct obstacle_sets *sets, const struct ray *ray, bool skips_inside,
                          size_t limit, struct ray_hits *list)
{
    struct piercing piercing = {.swath = swath_along(ray->from, point_sub(ray->to, ray->from), 0),
                                .obstacles = &sets->obstacles,
                                .ray = ray,
                                .skips_inside = skips_inside,
                                .limit = limit,
                                .list = list};
    list->count = 0;
    search_sets(&sets->obstacles, &piercing.swath, pierce_body, &piercing);
    keep_first(&piercing);
}
