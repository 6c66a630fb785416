/* GEOS's Voronoi diagram: only the cells, with no ids and no index. */
#include <math.h>
#include <stdlib.h>

#include "bench.h"

struct sites {
    GEOSGeometry *points, *cells;
    size_t repeats; /* GEOS makes one cell for all the sites on a spot. */
};

static void *prepare(const struct workload *workload)
{
    struct sites *sites = bench_alloc(1, sizeof *sites);
    GEOSGeometry **points = bench_alloc(workload->thing_count, sizeof(GEOSGeometry *));
    for (size_t i = 0; i < workload->thing_count; i++)
        points[i] =
            GEOSGeom_createPointFromXY(workload->things[i].centre.x, workload->things[i].centre.y);
    sites->points =
        GEOSGeom_createCollection(GEOS_MULTIPOINT, points, (unsigned)workload->thing_count);
    GEOSGeometry *distinct = GEOSGeom_extractUniquePoints(sites->points);
    sites->repeats = workload->thing_count - (size_t)GEOSGetNumGeometries(distinct);
    GEOSGeom_destroy(distinct);
    free(points);
    return sites;
}

static void run(void *state, struct tally *tally)
{
    struct sites *sites = state;
    sites->cells = GEOSVoronoiDiagram(sites->points, NULL, 0, 0);
    if (!sites->cells)
        bench_fail("GEOS", "it made no diagram");
    tally->hits = (size_t)GEOSGetNumGeometries(sites->cells) + sites->repeats;
}

/* hitgrid's cell at the centroid of this one must have the same centroid and area. */
static void check_cell(const GEOSGeometry *cell, hitgrid *client, const char *cells)
{
    GEOSGeometry *centroid = GEOSGetCentroid(cell);
    hitgrid_point place;
    double area;
    GEOSGeomGetX(centroid, &place.x);
    GEOSGeomGetY(centroid, &place.y);
    GEOSGeom_destroy(centroid);
    GEOSArea(cell, &area);
    hitgrid_reply *found = remote_await(client, hitgrid_contains(client, cells, place, NULL, NULL));
    const hitgrid_hit *hit = hitgrid_reply_hit(found, 0, 0);
    if (!hit)
        bench_fail("GEOS", "one of its cells is not among hitgrid's");
    hitgrid_reply *measured = remote_await(client, hitgrid_measure(client, cells, hit->id, NULL));
    const hitgrid_measures *ours = hitgrid_reply_measures(measured);
    if (fabs(ours->area - area) > 1e-6 * area ||
        hypot(ours->centroid.x - place.x, ours->centroid.y - place.y) > 1e-6 * sqrt(area))
        bench_fail("GEOS", "one of its cells has another area or centroid than hitgrid's");
    hitgrid_reply_free(found);
    hitgrid_reply_free(measured);
}

/* Only of cells within the sites' bounds: the two clip the outer ones differently. */
static void check_cells(void *state, hitgrid *client, const char *site_set, const char *cells)
{
    const struct sites *sites = state;
    GEOSGeometry *bounds = GEOSEnvelope(sites->points);
    int count = GEOSGetNumGeometries(sites->cells);
    int checked = 0;
    (void)site_set;
    for (int i = 0; i < count; i += count / SAMPLED_CELLS) {
        const GEOSGeometry *cell = GEOSGetGeometryN(sites->cells, i);
        if (GEOSContains(bounds, cell) == 1) {
            check_cell(cell, client, cells);
            checked++;
        }
    }
    GEOSGeom_destroy(bounds);
    if (checked < SAMPLED_CELLS / 2)
        bench_fail("GEOS", "too few of its cells could be compared");
}

static void tidy(void *state)
{
    GEOSGeom_destroy(((struct sites *)state)->cells);
}

static void release(void *state)
{
    GEOSGeom_destroy(((struct sites *)state)->points);
    free(state);
}

const struct peer geos_voronoi_peer = {.name = "GEOS",
                                       .prepare = prepare,
                                       .run = run,
                                       .release = release,
                                       .tidy = tidy,
                                       .check_cells = check_cells};
