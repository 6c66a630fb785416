/*
 * GEOS in this process, at its best: multipolygons split into parts, an STRtree, prepared
 * geometries and bounding-circle pruning. Even the query geometries are made before the clock
 * starts.
 */
#include <math.h>
#include <stdlib.h>

#include "bench.h"

#define NODE_CAPACITY 6 /* Quicker than the default of 10. */
#define MOST_CANDIDATES 16384

struct part {
    size_t id;
    bool has_siblings;
    struct thing thing;
    GEOSGeometry *envelope; /* Of a circle, which GEOS does not have. */
    const GEOSPreparedGeometry *prepared;
};

struct probe {
    GEOSGeometry *point, *window;
};

struct forest {
    const struct workload *workload;
    GEOSContextHandle_t context;
    GEOSSTRtree *tree;
    struct part *parts;
    size_t part_count;
    struct probe *probes;

    size_t current;
    size_t count;
    struct {
        const struct part *part;
        double gap;
    } found[MOST_CANDIDATES];
};

static GEOSGeometry *square(hitgrid_point centre, double half)
{
    if (half == 0)
        return GEOSGeom_createPointFromXY(centre.x, centre.y);
    const double diagonal[] = {centre.x - half, centre.y - half, centre.x + half, centre.y + half};
    return GEOSGeom_createLineString(GEOSCoordSeq_copyFromBuffer(diagonal, 2, 0, 0));
}

static size_t parts_of(const struct thing *thing)
{
    return thing->geometry ? (size_t)GEOSGetNumGeometries(thing->geometry) : 1;
}

static void *prepare(const struct workload *workload)
{
    struct forest *peer = bench_alloc(1, sizeof *peer);
    size_t capacity = 0;
    for (size_t i = 0; i < workload->thing_count; i++)
        capacity += parts_of(&workload->things[i]);
    peer->workload = workload;
    peer->context = GEOS_init_r();
    peer->tree = GEOSSTRtree_create(NODE_CAPACITY);
    peer->parts = bench_alloc(capacity, sizeof *peer->parts);
    size_t *order = workload_spatial_order(workload);
    for (size_t i = 0; i < workload->thing_count; i++) {
        const struct thing *thing = &workload->things[order[i]];
        for (size_t k = 0; k < parts_of(thing); k++) {
            struct part *part = &peer->parts[peer->part_count++];
            *part = (struct part){order[i], parts_of(thing) > 1, .thing = *thing};
            if (thing->geometry) {
                part->thing.geometry = (GEOSGeometry *)GEOSGetGeometryN(thing->geometry, (int)k);
                part->prepared = GEOSPrepare(part->thing.geometry);
            } else {
                part->envelope = square(thing->centre, thing->radius);
            }
        }
    }
    free(order);
    for (size_t i = 0; i < peer->part_count; i++) {
        struct part *part = &peer->parts[i];
        GEOSSTRtree_insert(peer->tree, part->envelope ? part->envelope : part->thing.geometry,
                           part);
    }
    peer->probes = bench_alloc(workload->point_count, sizeof *peer->probes);
    for (size_t i = 0; i < workload->point_count; i++) {
        peer->probes[i].point = square(workload->points[i], 0);
        if (workload->question != ASK_CONTAINS && isfinite(workload->radius))
            peer->probes[i].window = square(workload->points[i], workload->radius);
    }
    return peer;
}

static void note(struct forest *peer, const struct part *part, double gap)
{
    if (peer->count == MOST_CANDIDATES)
        bench_fail("GEOS", "too many candidates");
    peer->found[peer->count].part = part;
    peer->found[peer->count++].gap = gap;
}

static void note_if_holding(void *item, void *context)
{
    struct forest *peer = context;
    const struct part *part = item;
    for (size_t i = 0; part->has_siblings && i < peer->count; i++) {
        if (peer->found[i].part->id == part->id)
            return;
    }
    if (GEOSPreparedIntersects_r(peer->context, part->prepared, peer->probes[peer->current].point))
        note(peer, part, 0);
}

static double gap_to(const struct part *part, hitgrid_point point)
{
    double dx = part->thing.centre.x - point.x;
    double dy = part->thing.centre.y - point.y;
    double gap = sqrt(dx * dx + dy * dy) - part->thing.radius;
    return gap > 0 ? gap : 0;
}

static void note_if_near(void *item, void *context)
{
    struct forest *peer = context;
    double gap = gap_to(item, peer->workload->points[peer->current]);
    if (gap <= peer->workload->radius)
        note(peer, item, gap);
}

static const struct part *nearest_within(struct forest *peer)
{
    const struct probe *probe = &peer->probes[peer->current];
    const struct part *best = NULL;
    double least = peer->workload->radius;
    GEOSSTRtree_query_r(peer->context, peer->tree, probe->window, note_if_near, peer);
    while (peer->count > 0) {
        size_t next = 0;
        for (size_t i = 1; i < peer->count; i++)
            next = peer->found[i].gap < peer->found[next].gap ? i : next;
        const struct part *part = peer->found[next].part;
        double distance = peer->found[next].gap;
        if (distance > least)
            break;
        peer->found[next] = peer->found[--peer->count];
        if (part->thing.geometry)
            GEOSDistance_r(peer->context, part->thing.geometry, probe->point, &distance);
        if (distance < least || (distance == least && (!best || part->id < best->id))) {
            least = distance;
            best = part;
        }
    }
    return best;
}

static void keep_within(struct forest *peer)
{
    const struct probe *probe = &peer->probes[peer->current];
    size_t kept = 0;
    GEOSSTRtree_query_r(peer->context, peer->tree, probe->window, note_if_near, peer);
    for (size_t i = 0; i < peer->count; i++) {
        const GEOSGeometry *geometry = peer->found[i].part->thing.geometry;
        if (geometry)
            GEOSDistance_r(peer->context, geometry, probe->point, &peer->found[i].gap);
        if (peer->found[i].gap <= peer->workload->radius)
            peer->found[kept++] = peer->found[i];
    }
    peer->count = kept;
}

/* The query is passed as the peer itself. Cities on one spot tie, so ids break the tie. */
static int measure(const void *first, const void *second, double *distance, void *context)
{
    const struct forest *peer = context;
    const struct part *part = first == context ? second : first;
    if (part->thing.geometry)
        return GEOSDistance_r(peer->context, part->thing.geometry,
                              peer->probes[peer->current].point, distance);
    *distance = gap_to(part, peer->workload->points[peer->current]);
    *distance *= part->thing.radius == 0 ? 1 + (double)part->id * 1e-15 : 1;
    return 1;
}

static void run(void *state, struct tally *tally)
{
    struct forest *peer = state;

    for (peer->current = 0; peer->current < peer->workload->point_count; peer->current++) {
        const struct probe *probe = &peer->probes[peer->current];
        peer->count = 0;
        if (peer->workload->question == ASK_WITHIN) {
            keep_within(peer);
        } else if (peer->workload->question == ASK_CLOSEST) {
            const struct part *best =
                probe->window ? nearest_within(peer)
                              : GEOSSTRtree_nearest_generic_r(peer->context, peer->tree, peer,
                                                              probe->point, measure, peer);
            peer->found[0].part = best;
            peer->count = best != NULL;
        } else {
            GEOSSTRtree_query_r(peer->context, peer->tree, probe->point, note_if_holding, peer);
        }

        for (size_t i = 0; i < peer->count; i++)
            tally_hit(tally, peer->found[i].part->id);
        tally->answered++;
    }
}

static void release(void *state)
{
    struct forest *peer = state;
    GEOSSTRtree_destroy(peer->tree);
    for (size_t i = 0; i < peer->part_count; i++) {
        GEOSPreparedGeom_destroy(peer->parts[i].prepared);
        GEOSGeom_destroy(peer->parts[i].envelope);
    }
    for (size_t i = 0; i < peer->workload->point_count; i++) {
        GEOSGeom_destroy(peer->probes[i].point);
        GEOSGeom_destroy(peer->probes[i].window);
    }
    GEOS_finish_r(peer->context);
    free(peer->parts);
    free(peer->probes);
    free(peer);
}

const struct peer geos_peer = {.name = "GEOS", .prepare = prepare, .run = run, .release = release};
