/* within, overlaps, raycast and blast. */
#include <stdlib.h>

#include "base/list.h"
#include "base/mem.h"
#include "sets/query.h"
#include "sets/subset.h"

#define FEW_HITS 24
/* A subset of the lowest ids should have this many times the hits that a limit asks for. */
#define LIMIT_MARGIN 16

struct gatherer {
    struct search search;
    const struct query *query;
    struct point p;
    double radius;
    struct solid solid;
};

static void gather(struct search *search, uint32_t item)
{
    const struct query *query = CONTAINER_OF(search, struct gatherer, search)->query;
    const struct body *body = query_candidate(query, item);
    if (body)
        body_list_add(query->found, body);
}

static void gather_all(struct gatherer *gatherer)
{
    struct body_list *found = gatherer->query->found;
    found->count = 0;
    gatherer->search.any_order = true;
    set_search(gatherer->query->set, &gatherer->search, gatherer->p,
               gatherer->search.may_matter ? &gatherer->solid : NULL);
    bodies_preload(found->bodies, found->count < FEW_HITS ? found->count : FEW_HITS);
}

void query_near(const struct query *query, struct circle cap, double swell)
{
    struct circle circle = space_around(query->set->space, cap.centre, cap.radius);
    circle.radius += ROUNDING_SLACK * point_magnitude(circle.centre);
    gather_all(&(struct gatherer){.search = {.centre = circle.centre,
                                             .radius = circle.radius,
                                             .budget = query->budget,
                                             .visit = gather,
                                             .swell = swell},
                                  .query = query,
                                  .p = cap.centre});
}

static bool reaches_solid(struct search *search, struct circle circle)
{
    const struct gatherer *gatherer = CONTAINER_OF(search, struct gatherer, search);
    return gatherer->query->set->space->may_reach(gatherer->solid, circle, gatherer->radius,
                                                  search->budget);
}

void query_near_solid(const struct query *query, struct solid solid, double range)
{
    struct circle cap = query->set->space->cap(solid);
    struct circle circle = space_around(query->set->space, cap.centre, cap.radius);
    circle.radius += range + ROUNDING_SLACK * point_magnitude(circle.centre);
    /* A point or a circle fills its bounding circle anyway. */
    bool may_be_thin = solid.shape->vertex_count > 2 ||
                       !point_equal(shape_vertices(solid.shape)[0], shape_vertices(solid.shape)[1]);
    gather_all(&(struct gatherer){.search = {.centre = circle.centre,
                                             .radius = circle.radius,
                                             .budget = query->budget,
                                             .visit = gather,
                                             .may_matter = may_be_thin ? reaches_solid : NULL},
                                  .query = query,
                                  .p = cap.centre,
                                  .radius = range,
                                  .solid = solid});
}

static int compare_hits(const void *first, const void *second)
{
    const struct hit *a = first;
    const struct hit *b = second;
    if (a->nearest.distance != b->nearest.distance)
        return a->nearest.distance < b->nearest.distance ? -1 : 1;
    return body_compare(a->body, b->body);
}

/* Counts each hit's place, with no branch to mispredict. False if two are equally far. */
static bool sort_by_counting(struct hit *hits, size_t count)
{
    struct hit given[FEW_HITS];
    double distances[FEW_HITS];
    size_t places[FEW_HITS];
    size_t sum = 0;
    for (size_t i = 0; i < count; i++)
        distances[i] = (given[i] = hits[i]).nearest.distance;
    for (size_t i = 0; i < count; i++) {
        size_t place = 0;
        for (size_t k = 0; k < count; k++)
            place += distances[k] < distances[i];
        sum += places[i] = place;
    }
    if (2 * sum + count != count * count)
        return false;
    for (size_t i = 0; i < count; i++)
        hits[places[i]] = given[i];
    return true;
}

static void keep_nearest(const struct query *query)
{
    struct body_list *found = query->found;
    if (found->hit_count <= FEW_HITS) {
        bool is_sorted = sort_by_counting(found->hits, found->hit_count);
        for (size_t i = 1; i < found->hit_count && !is_sorted; i++) {
            struct hit hit = found->hits[i];
            size_t at = i;
            for (; at > 0 && compare_hits(&hit, &found->hits[at - 1]) < 0; at--)
                found->hits[at] = found->hits[at - 1];
            found->hits[at] = hit;
        }
    } else if (budget_spend(query->budget, 16 * found->hit_count)) {
        qsort(found->hits, found->hit_count, sizeof *found->hits, compare_hits);
    }
    if (found->hit_count > query->limit)
        found->hit_count = query->limit;
}

static void measure(const struct query *query, const struct body *body, struct point p,
                    double radius)
{
    struct body_list *found = query->found;
    struct hit hit = {.body = body};
    if (!body_nearest(body, query->set->space, p, radius, &hit.nearest, query->budget))
        return;
    if (body_list_reserve(&found->hits, &found->hit_capacity, found->hit_count, sizeof hit))
        found->hits[found->hit_count++] = hit;
    else
        found->out_of_memory = true;
}

/* Now and then the list is cut to the limit, and the radius to its last hit. */
static void measure_and_narrow(struct search *search, uint32_t item)
{
    struct gatherer *gatherer = CONTAINER_OF(search, struct gatherer, search);
    const struct query *query = gatherer->query;
    const struct body *body = query_candidate(query, item);
    size_t before = query->found->hit_count;
    if (body)
        measure(query, body, gatherer->p, gatherer->radius);
    size_t count = query->found->hit_count;
    if (count > before && (count == query->limit || count / 2 >= query->limit)) {
        keep_nearest(query);
        gatherer->radius = query->found->hits[query->limit - 1].nearest.distance;
        search->radius = query->set->space->reach(search->centre, gatherer->radius);
    }
}

void query_candidates_within(const struct query *query, const struct point *points, size_t count,
                             double radius, struct candidate_block *block)
{
    struct circle around[CANDIDATE_BLOCK];
    query->set->space->surround(points, count, radius, around);
    set_candidates_around(query->set, around, count, block->each);
    prefetcher_begin(&block->ahead, query->set, block->each, count);
}

bool query_within(const struct query *query, struct point p, double radius,
                  const struct candidates *candidates)
{
    struct body_list *found = query->found;

    found->hit_count = 0;
    found->out_of_memory = false;
    if (candidates && candidates->complete >= 0) {
        for (size_t i = 0; i < candidates->count; i++) {
            const struct body *body = query_candidate(query, candidates->items[i]);
            if (body)
                measure(query, body, p, radius);
        }
    } else if (query->limit < query->set->table.count) {
        struct circle around = space_around(query->set->space, p, radius);
        struct gatherer gatherer = {{.centre = around.centre,
                                     .radius = around.radius,
                                     .budget = query->budget,
                                     .visit = measure_and_narrow},
                                    query,
                                    .p = p,
                                    .radius = radius};
        set_search(query->set, &gatherer.search, p, NULL);
    } else {
        query_near(query, (struct circle){p, radius}, 0);
        for (size_t i = 0; i < found->count && !budget_exhausted(query->budget); i++)
            measure(query, found->bodies[i], p, radius);
    }
    keep_nearest(query);
    return budget_spend(query->budget, CANDIDATE_COST + 4 * found->hit_count) &&
           !found->out_of_memory;
}

/* Returns how many bodies it has passed over because `limit` lower ids were known to touch. */
static size_t find_overlaps(const struct query *query, struct solid solid)
{
    struct body_list *found = query->found;
    const struct body *last = NULL; /* No later id can be in the answer. */
    size_t kept = 0;
    size_t passed = 0;
    query_near_solid(query, solid, 0);
    for (size_t i = 0; i < found->count && budget_spend(query->budget, 1); i++) {
        const struct body *body = found->bodies[i];
        size_t left = found->count - i;
        if (i > 0 && i % FEW_HITS == 0)
            bodies_preload(found->bodies + i, left < FEW_HITS ? left : FEW_HITS);
        if (last && body_compare(body, last) > 0)
            passed++;
        else if (query->set->space->within(solid, body_solid(body), 0, query->budget))
            found->bodies[kept++] = body;
        if (kept / 2 >= query->limit) {
            bodies_sort(found->bodies, kept, query->budget);
            passed += kept - query->limit;
            kept = query->limit;
            last = found->bodies[kept - 1];
        }
    }
    bodies_sort(found->bodies, kept, query->budget);
    found->count = kept < query->limit ? kept : query->limit;
    return passed;
}

/* The smallest subset that should have enough hits, and that is not there to have been tried. */
static unsigned level_to_build(const struct query *query, size_t hits)
{
    unsigned level = subset_top_level(query->set);
    while (level > 0 && ((hits >> 2 * level) / LIMIT_MARGIN < query->limit ||
                         subset_find(query->set, (struct subset_kind){.level = level})))
        level--;
    return level;
}

bool query_overlaps(const struct query *query, struct solid solid)
{
    struct body_list *found = query->found;
    found->out_of_memory = false;
    found->count = 0;
    /* If enough of the lowest ids touch, the others do not matter. */
    unsigned level = query->limit < query->set->table.count ? subset_top_level(query->set) : 0;
    for (; level > 0 && found->count < query->limit; level--) {
        struct query lowest = *query;
        lowest.set = subset_find(query->set, (struct subset_kind){.level = level});
        if (lowest.set)
            find_overlaps(&lowest, solid);
    }
    size_t passed = found->count < query->limit ? find_overlaps(query, solid) : 0;
    level = passed > 0 ? level_to_build(query, passed) : 0;
    if (level > 0) {
        found->surplus += passed;
        found->level = level;
    }
    return budget_spend(query->budget, 8) && !found->out_of_memory;
}

struct caster {
    struct search search;
    const struct query *query;
    const struct ray *ray;
    struct ray_hit best;
};

static void try_sooner(struct search *search, uint32_t item)
{
    struct caster *caster = CONTAINER_OF(search, struct caster, search);
    const struct past *past = caster->query->set->past;
    if (past && !(budget_spend(search->budget, 4) &&
                  past_is_near_line(past, item, caster->ray->from, caster->ray->direction)))
        return;
    const struct body *body = query_candidate(caster->query, item);
    const struct body *best = caster->best.body;
    struct impact impact;
    if (body && ray_hits(caster->ray, body_solid(body), search->radius, &impact, search->budget) &&
        (!best || impact.distance < search->radius || body_compare(body, best) < 0)) {
        caster->best = (struct ray_hit){.body = body, .impact = impact};
        search->radius = impact.distance;
    }
}

void query_candidates_along(const struct query *query, const struct course *courses, size_t count,
                            struct candidate_block *block)
{
    set_candidates_along(query->set, courses, count, block->each);
    prefetcher_begin(&block->ahead, query->set, block->each, count);
}

bool query_raycast(const struct query *query, const struct ray *ray, double limit,
                   struct candidates *candidates, struct ray_hit *hit)
{
    struct caster caster = {
        {.centre = ray->from, .radius = limit, .budget = query->budget, .visit = try_sooner},
        query,
        .ray = ray};
    if (!candidates || !candidates_visit(candidates, &caster.search))
        set_sweep(query->set, &caster.search, ray->direction, 0);
    *hit = caster.best;
    return budget_spend(query->budget, CANDIDATE_COST);
}

struct cover_finder {
    struct search search;
    const struct query *cover;
    const struct body *target;
    struct blast *blast;
};

static void take_cover(struct search *search, uint32_t item)
{
    struct cover_finder *finder = CONTAINER_OF(search, struct cover_finder, search);
    if (shade_hides_all(finder->blast->shade)) {
        search->radius = 0;
        return;
    }
    const struct body *body = query_candidate(finder->cover, item);
    if (body && body != finder->target)
        blast_add_cover(finder->blast, body_solid(body), body_solid(finder->target));
}

/* Every ray to the target stays within its circle's radius of the line to its centre. */
struct course cover_course(const struct body *target, const struct blast *blast)
{
    struct circle circle = body_circle(target, &space_plane);
    struct ray ray = ray_between(blast->centre, circle.centre);
    struct course course = course_of(&ray);
    course.width = lesser(circle.radius, blast->radius);
    return course;
}

/* On a tile map this alone hides most targets. */
static void shade_by_boxes(const struct query *cover, const struct body *target,
                           const struct candidates *candidates, struct shade *shade)
{
    for (size_t i = 0; i < candidates->count && shade->count > 0; i++) {
        const struct body *body = query_candidate(cover, candidates->items[i]);
        if (body && body != target && solid_is_box(body_solid(body)))
            shade_cast_box(shade, body_solid(body));
    }
}

void query_cover(const struct query *cover, const struct body *target, const struct course *course,
                 struct candidates *candidates, struct blast *blast)
{
    struct cover_finder finder = {{.centre = course->from,
                                   .radius = course->length,
                                   .budget = blast->budget,
                                   .visit = take_cover},
                                  cover,
                                  target,
                                  blast};
    if (candidates)
        shade_by_boxes(cover, target, candidates, blast->shade);
    if (!shade_hides_all(blast->shade) &&
        !(candidates && candidates_settle(candidates, &finder.search)))
        set_sweep(cover->set, &finder.search, course->direction, course->width);
}
