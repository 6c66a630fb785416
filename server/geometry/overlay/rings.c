#include "geometry/overlay/rings.h"

#include <stdlib.h>

#include "base/mem.h"
#include "geometry/overlay/nesting.h"

#define NOWHERE SIZE_MAX

/* One end of a segment. Ends 2i and 2i + 1 are those of segment i. */
struct end {
    struct point at, toward;
    size_t name;
};

struct joint {
    size_t partner; /* The end by which a ring goes on from this one. NOWHERE once used. */
    size_t node;    /* The first of the sorted ends that lie here. */
};

struct web {
    struct end *ends;
    size_t count;
    struct joint *joints; /* By name. */
    size_t *trail;        /* The nodes of the walk so far. */
    size_t *places;       /* By node: where it is in the trail, from 1. */
    struct budget *budget;
};

static int compare_segments(const void *first, const void *second)
{
    const struct segment *a = first;
    const struct segment *b = second;
    int order = point_compare(a->ends[0], b->ends[0]);
    return order ? order : point_compare(a->ends[1], b->ends[1]);
}

static int compare_across(const void *a, const void *b)
{
    return point_compare(**(struct point *const *)a, **(struct point *const *)b);
}

static int compare_upward(const void *first, const void *second)
{
    const struct point *a = *(struct point *const *)first;
    const struct point *b = *(struct point *const *)second;
    return point_compare((struct point){a->y, a->x}, (struct point){b->y, b->x});
}

bool rings_weld(struct segment *segments, size_t count, double tolerance)
{
    struct point **ends = mem_resize(NULL, 2 * count, sizeof(struct point *));
    if (!ends)
        return false;
    for (size_t i = 0; i < 2 * count; i++)
        ends[i] = &segments[i / 2].ends[i % 2];
    qsort(ends, 2 * count, sizeof(struct point *), compare_across);
    for (size_t first = 0, end = 1; first < 2 * count; first = end++) {
        while (end < 2 * count && ends[end]->x - ends[end - 1]->x <= tolerance)
            end++;
        qsort(ends + first, end - first, sizeof(struct point *), compare_upward);
        for (size_t i = first + 1; i < end; i++)
            *ends[i] =
                box_holds(box_around(*ends[i - 1], tolerance), *ends[i]) ? *ends[i - 1] : *ends[i];
    }
    mem_free(ends);
    return true;
}

static size_t cancel_pairs(struct segment *segments, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (point_before(segments[i].ends[1], segments[i].ends[0]))
            segments[i] = (struct segment){{segments[i].ends[1], segments[i].ends[0]}};
    }
    if (count > 1)
        qsort(segments, count, sizeof *segments, compare_segments);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && compare_segments(&segments[i], &segments[kept - 1]) == 0)
            kept--;
        else if (!point_equal(segments[i].ends[0], segments[i].ends[1]))
            segments[kept++] = segments[i];
    }
    return kept;
}

/* By place, and there counter-clockwise from just above +x. */
static int compare_ends(const void *first, const void *second)
{
    const struct end *a = first;
    const struct end *b = second;
    if (!point_equal(a->at, b->at))
        return point_compare(a->at, b->at);
    bool a_above = a->toward.y > a->at.y || (a->toward.y == a->at.y && a->toward.x < a->at.x);
    bool b_above = b->toward.y > b->at.y || (b->toward.y == b->at.y && b->toward.x < b->at.x);
    double turn = a_above != b_above ? a_above - b_above : orient(a->at, a->toward, b->toward);
    return turn != 0 ? (turn < 0) - (turn > 0) : (a->name > b->name) - (a->name < b->name);
}

static void add_segment(struct web *web, struct point a, struct point b)
{
    web->ends[web->count] = (struct end){a, b, web->count};
    web->ends[web->count + 1] = (struct end){b, a, web->count + 1};
    web->count += 2;
}

static size_t node_end(const struct web *web, size_t node)
{
    size_t end = node + 1;
    while (end < web->count && point_equal(web->ends[end].at, web->ends[node].at))
        end++;
    return end;
}

/* Three borders that nearly meet in a point can leave loose ends, a few ulps apart. */
static void tie_loose_ends(struct web *web)
{
    size_t *loose = web->trail;
    size_t count = 0;
    for (size_t node = 0, end; node < web->count; node = end) {
        end = node_end(web, node);
        if ((end - node) % 2)
            loose[count++] = node;
    }
    if (count == 0)
        return;
    for (; count >= 2 && budget_spend(web->budget, count); count -= 2) {
        struct point p = web->ends[loose[count - 1]].at;
        size_t best = 0;
        for (size_t i = 1; i + 1 < count; i++) {
            if (point_distance(web->ends[loose[i]].at, p) <
                point_distance(web->ends[loose[best]].at, p))
                best = i;
        }
        add_segment(web, p, web->ends[loose[best]].at);
        loose[best] = loose[count - 2];
    }
    qsort(web->ends, web->count, sizeof *web->ends, compare_ends);
}

static bool is_inside_beside(const struct web *web, struct point p)
{
    bool inside = false;
    budget_spend(web->budget, web->count / 4);
    for (size_t i = 0; i < web->count; i++)
        inside ^=
            web->ends[i].name % 2 && edge_crosses_ray(web->ends[i].at, web->ends[i].toward, p);
    return inside;
}

/*
 * Pairs up the ends at each node. Where more than two meet, each is paired with its neighbour
 * across a wedge of the inside, so that parts that only touch stay separate.
 */
static void join_ends(struct web *web)
{
    for (size_t node = 0, end; node < web->count && !budget_exhausted(web->budget); node = end) {
        end = node_end(web, node);
        size_t count = end - node;
        size_t skip = count > 2 && is_inside_beside(web, web->ends[node].at);
        for (size_t i = 0; i < count; i++) {
            size_t name = web->ends[node + (i + skip) % count].name;
            web->joints[name] =
                (struct joint){web->ends[node + ((i ^ 1) + skip) % count].name, node};
        }
    }
}

/* Each time the walk comes back to a node, the loop since then is a ring. */
static void walk(struct web *web, size_t name, struct shape_builder *builder)
{
    size_t length = 0;
    for (;;) {
        size_t node = web->joints[name].node;
        size_t place = web->places[node];
        bool is_ring = place > 0 && length - place >= 2;
        if (place == 0) {
            web->trail[length++] = node;
            web->places[node] = place = length;
        }
        for (size_t i = place - 1; is_ring && i < length; i++)
            shape_builder_vertex(builder, web->ends[web->trail[i]].at);
        if (is_ring)
            shape_builder_end_ring(builder, true);
        while (length > place)
            web->places[web->trail[--length]] = 0;
        size_t next = web->joints[name ^ 1].partner;
        if (next == NOWHERE)
            break;
        web->joints[name].partner = web->joints[name ^ 1].partner = NOWHERE;
        name = next;
    }
    while (length > 0)
        web->places[web->trail[--length]] = 0;
}

struct shape *rings_assemble(struct segment *segments, size_t count, struct budget *budget,
                             bool *failed)
{
    count = cancel_pairs(segments, count);
    struct shape_builder builder = {0};
    struct web web = {.ends = mem_resize(NULL, 4 * count, sizeof *web.ends),
                      .joints = mem_zeroed(4 * count, sizeof *web.joints),
                      .trail = mem_resize(NULL, 2 * count, sizeof *web.trail),
                      .places = mem_zeroed(4 * count, sizeof *web.places),
                      .budget = budget};
    builder.failed = !web.ends || !web.joints || !web.trail || !web.places;
    if (!builder.failed && budget_spend(budget, 64 * count)) {
        for (size_t i = 0; i < count; i++)
            add_segment(&web, segments[i].ends[0], segments[i].ends[1]);
        qsort(web.ends, web.count, sizeof *web.ends, compare_ends);
        tie_loose_ends(&web);
        join_ends(&web);
    }
    for (size_t name = 0; name < web.count && !budget_exhausted(budget); name += 2) {
        if (web.joints[name].partner != NOWHERE)
            walk(&web, name, &builder);
    }
    mem_free(web.ends);
    mem_free(web.joints);
    mem_free(web.trail);
    mem_free(web.places);
    struct shape *loose = shape_builder_take(&builder, failed);
    struct shape *shape = loose ? nesting_sort_out(loose, &builder, budget, failed) : NULL;
    *failed |= budget_exhausted(budget);
    shape_free(loose);
    shape_builder_free(&builder);
    return shape;
}
