#include "sets/collisions.h"

#include "base/mem.h"
#include "geometry/contact.h"
#include "geometry/measure.h"

static bool find_radius(const struct collisions *collisions, const struct shape *shape,
                        double *radius)
{
    struct radii radii = {0};
    if (collisions->circle == CIRCLE_INNER)
        radii.min = measure_inner_radius(shape);
    else if (!measure_radii(shape, &radii))
        return false;
    double blend = collisions->blend;
    *radius = collisions->circle == CIRCLE_BLEND ? (1 - blend) * radii.mean + blend * radii.max
                                                 : radii.min;
    return true;
}

/* The grid holds other circles than these. `swell` is what makes each of its own cover ours. */
static bool find_circles(struct collisions *collisions, const struct query *query)
{
    for (size_t i = 0; i < collisions->count; i++) {
        const struct body *body = collisions->bodies[i];
        const struct shape *shape = body_solid(body).shape;
        struct circle *circle = &collisions->circles[body->item];
        if (!budget_spend(query->budget, measure_cost(shape)))
            return false;
        if (!find_radius(collisions, shape, &circle->radius)) {
            query->found->out_of_memory = true;
            return false;
        }
        circle->centre = body_centroid(body);
        double span = point_distance(shape->centroid, shape->circle.centre) + circle->radius;
        if (shape->circle.radius > 0)
            collisions->swell = greater(collisions->swell, 1.001 * span / shape->circle.radius - 1);
    }
    return true;
}

bool collisions_begin(struct collisions *collisions, const struct query *query)
{
    const struct roster *roster = &query->set->roster;
    bool exact = collisions->circle == CIRCLE_NONE;
    collisions_free(collisions);
    query->found->out_of_memory = false;
    if (!budget_spend(query->budget, 4 * roster->item_count))
        return false;
    collisions->bodies = mem_resize(NULL, roster->count, sizeof(struct body *));
    collisions->circles = mem_resize(NULL, exact ? 0 : roster->item_count, sizeof(struct circle));
    query->found->out_of_memory = !collisions->bodies || !collisions->circles;
    if (query->found->out_of_memory)
        return false;
    for (size_t i = 0; i < roster->item_count; i++) {
        if (roster->bodies[i] && filter_passes(query->filter, roster->bodies[i], query->budget))
            collisions->bodies[collisions->count++] = roster->bodies[i];
    }
    bodies_sort(collisions->bodies, collisions->count, query->budget);
    return !budget_exhausted(query->budget) && (exact || find_circles(collisions, query));
}

static bool touch(const struct collisions *collisions, const struct body *a, const struct body *b,
                  struct budget *budget)
{
    if (collisions->circle == CIRCLE_NONE)
        return solids_within(body_solid(a), body_solid(b), 0, budget);
    struct circle first = collisions->circles[a->item];
    struct circle second = collisions->circles[b->item];
    return point_distance(first.centre, second.centre) <= first.radius + second.radius;
}

bool collisions_partners(const struct collisions *collisions, const struct query *query,
                         size_t index)
{
    struct body_list *found = query->found;
    const struct body *body = collisions->bodies[index];
    struct circle circle =
        collisions->circle == CIRCLE_NONE ? body_circle(body) : collisions->circles[body->item];
    size_t kept = 0;
    circle.radius += ROUNDING_SLACK * point_magnitude(circle.centre);
    query_near(query, circle, collisions->swell);
    for (size_t i = 0; i < found->count && !budget_exhausted(query->budget); i++) {
        const struct body *other = found->bodies[i];
        if (body_compare(body, other) < 0 && touch(collisions, body, other, query->budget))
            found->bodies[kept++] = other;
    }
    found->count = kept;
    bodies_sort(found->bodies, kept, query->budget);
    return budget_spend(query->budget, 8 + kept) && !found->out_of_memory;
}

size_t collisions_pile(const struct collisions *collisions, const struct query *query, size_t index)
{
    const struct body *body = collisions->bodies[index];
    const struct point spots[2] = {
        body_centroid(body), pose_to_world(&body->pose, shape_vertices(body_solid(body).shape)[0])};
    size_t counts[2] = {0, 0};
    for (size_t i = 0; i < 2 * query->found->count && !budget_exhausted(query->budget); i++) {
        const struct body *other = query->found->bodies[i / 2];
        if (collisions->circle == CIRCLE_NONE) {
            counts[i % 2] += body_holds(other, spots[i % 2], query->budget);
        } else {
            struct circle circle = collisions->circles[other->item];
            counts[i % 2] += point_distance(circle.centre, spots[i % 2]) <= circle.radius;
        }
    }
    return budget_exhausted(query->budget) ? 0 : counts[counts[1] > counts[0]];
}

void collisions_free(struct collisions *collisions)
{
    mem_free(collisions->bodies);
    mem_free(collisions->circles);
    *collisions = (struct collisions){collisions->circle, .blend = collisions->blend};
}
