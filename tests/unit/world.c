#include "world.h"

#include "sets/raster_job.h"
#include "tests/support/check.h"

struct body *world_body(uint64_t id, struct shape_builder *builder, struct point position,
                        double angle)
{
    struct body *body = present(body_new(&(struct id){id, .numeric = true}, (struct text){0}));
    body->angle = angle;
    body->pose = pose_of(position, angle);
    if (builder->path_count > 0)
        body->shape = present(shape_builder_finish(builder));
    shape_builder_free(builder);
    return body;
}

void world_ring(struct shape_builder *builder, const struct point *vertices, size_t count,
                bool first)
{
    for (size_t i = 0; i < count; i++)
        shape_builder_vertex(builder, vertices[i]);
    shape_builder_end_ring(builder, first);
}

void world_rasterise(struct set *set)
{
    struct raster_job *job = present(raster_job_take(set));
    struct budget budget = budget_of(UINT64_MAX);
    assert_true(raster_job_build(job, RASTER_SPARE_BYTES, &budget));
    raster_job_install(job, set);
    raster_job_free(job);
}

/* Casts its ray upwards, so that it shares no tie rule with the code under test. */
static bool polygon_holds(const struct shape *shape, uint32_t first, struct point p)
{
    bool odd = false;
    for (uint32_t i = first; i < first + shape_ring_count(shape, first); i++) {
        const struct point *ring = shape_vertices(shape) + shape->paths[i].first;
        for (uint32_t k = 1; k < shape->paths[i].count; k++) {
            struct point left = ring[k - 1].x < ring[k].x ? ring[k - 1] : ring[k];
            struct point right = ring[k - 1].x < ring[k].x ? ring[k] : ring[k - 1];
            odd ^= left.x < p.x && p.x <= right.x && orient(left, right, p) < 0;
        }
    }
    return odd;
}

struct nearest scan_body(const struct body *body, struct point p)
{
    const struct shape *shape = body->shape;
    if (!shape)
        return (struct nearest){point_distance(p, body->pose.position), body->pose.position};
    struct point local = pose_to_local(&body->pose, p);
    struct nearest best = {.distance = INFINITY};
    for (uint32_t i = 0; i < shape->path_count; i++) {
        const struct path *path = &shape->paths[i];
        edges_nearest(shape_vertices(shape) + path->first, path->count, path->radius, local, &best);
        if (best.distance == 0 || (path->polygon == i && polygon_holds(shape, i, local)))
            return (struct nearest){0, p};
    }
    return (struct nearest){best.distance, pose_to_world(&body->pose, best.point)};
}

static int compare_ids(const void *a, const void *b)
{
    uint64_t first = (*(const struct body *const *)a)->id_number;
    uint64_t second = (*(const struct body *const *)b)->id_number;
    return (first > second) - (first < second);
}

size_t scan_contains(const struct set *set, uint64_t mask, struct point p,
                     const struct body **holders)
{
    size_t count = 0;
    for (size_t i = 0; i < set->table.item_count; i++) {
        const struct body *body = set->table.bodies[i];
        if (body && body->mask & mask && scan_body(body, p).distance == 0)
            holders[count++] = body;
    }
    qsort(holders, count, sizeof(struct body *), compare_ids);
    return count;
}

struct hit scan_closest(const struct set *set, uint64_t mask, struct point p, double radius)
{
    struct hit best = {.nearest.distance = radius};
    for (size_t i = 0; i < set->table.item_count; i++) {
        const struct body *body = set->table.bodies[i];
        if (!body || !(body->mask & mask))
            continue;
        struct nearest found = scan_body(body, p);
        if (found.distance < best.nearest.distance ||
            (found.distance == best.nearest.distance &&
             (!best.body || body->id_number < best.body->id_number)))
            best = (struct hit){body, found};
    }
    return best;
}

void assert_same_hit(struct hit actual, struct hit expected, struct point p)
{
    if (actual.body != expected.body ||
        (expected.body && (actual.nearest.distance != expected.nearest.distance ||
                           !point_equal(actual.nearest.point, expected.nearest.point))))
        fail_msg("closest to %a %a is %a away, not %a, or another body or point", p.x, p.y,
                 actual.nearest.distance, expected.nearest.distance);
}

size_t assert_index_matches_scan(const struct set *set, uint64_t mask, const struct point *points,
                                 size_t count, double radius)
{
    const struct body **holders = present(calloc(set->table.count + 1, sizeof(struct body *)));
    const struct filter filter = {.active = mask != UINT64_MAX, .has_mask = true, .mask = mask};
    struct budget budget = budget_of(UINT64_MAX);
    struct body_list found = {0};
    const struct query query = {set, &filter, SIZE_MAX, &budget, &found};
    size_t held = 0;
    while (count > 0) {
        struct hit hits[QUERY_BLOCK];
        size_t ends[QUERY_BLOCK];
        size_t block = count < QUERY_BLOCK ? count : QUERY_BLOCK;
        block = query_closest(&query, points, block, radius, hits);
        block = query_contains(&query, points, block, ends);
        assert_true(block > 0);
        for (size_t i = 0, start = 0; i < block; start = ends[i++]) {
            size_t expected = scan_contains(set, mask, points[i], holders);
            if (ends[i] - start != expected)
                fail_msg("%zu bodies hold %a %a, not %zu", ends[i] - start, points[i].x,
                         points[i].y, expected);
            for (size_t k = 0; k < expected; k++)
                assert_ptr_equal(found.bodies[start + k], holders[k]);
            assert_same_hit(hits[i], scan_closest(set, mask, points[i], radius), points[i]);
            held += expected;
        }
        points += block;
        count -= block;
    }
    body_list_free(&found);
    free(holders);
    return held;
}
