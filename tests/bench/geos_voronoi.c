/* GEOS's Voronoi diagram: only the cells, with no ids and no index. */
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

static struct tally run(void *state)
{
    struct sites *sites = state;
    sites->cells = GEOSVoronoiDiagram(sites->points, NULL, 0, 0);
    if (!sites->cells)
        bench_fail("GEOS", "it made no diagram");
    return (struct tally){(size_t)GEOSGetNumGeometries(sites->cells) + sites->repeats, 0};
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

const struct peer geos_voronoi_peer = {"GEOS", 0, prepare, run, release, tidy};
