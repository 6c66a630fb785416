/* Work that is hard on a uniform grid. */
#include <math.h>
#include <stdlib.h>

#include "bench.h"
#include "tests/support/random.h"

#define SIDE 10000
#define STACKED 10000

static GEOSGeometry *polygon_of(const hitgrid_point *ring, size_t count)
{
    return GEOSGeom_createPolygon(
        GEOSGeom_createLinearRing(GEOSCoordSeq_copyFromBuffer(&ring->x, (unsigned)count, 0, 0)),
        NULL, 0);
}

static void make_room(struct workload *workload, size_t count)
{
    workload->thing_count = count;
    workload->things = bench_alloc(count, sizeof *workload->things);
}

/* Crowds within crowds: each tower lies near an earlier one, at a distance from 1,000 down to
 * 0.001. */
void workload_clustered(struct workload *workload, const char *data)
{
    struct random random = {BENCH_SEED};
    (void)data;
    *workload = (struct workload){.question = ASK_CLOSEST, .radius = INFINITY};
    make_room(workload, 100000);
    workload_scatter(workload, 100000, hitgrid_xy(-1, -1), hitgrid_xy(1, 1));
    for (size_t i = 1; i < 2 * workload->thing_count; i++) {
        bool is_tower = i < workload->thing_count;
        hitgrid_point near =
            workload->things[random_below(&random, is_tower ? i : workload->thing_count)].centre;
        double spread = pow(10, random_between(&random, -3, 3));
        *(is_tower ? &workload->things[i].centre : &workload->points[i - workload->thing_count]) =
            hitgrid_xy(near.x + random_between(&random, -spread, spread),
                       near.y + random_between(&random, -spread, spread));
    }
}

void workload_outlier(struct workload *workload, const char *data)
{
    workload_closest(workload, data);
    workload->things[0].centre = hitgrid_xy(1e12, 1e12);
}

void workload_far(struct workload *workload, const char *data)
{
    workload_closest(workload, data);
    workload->radius = INFINITY;
    workload->point_count = 5000;
    for (size_t i = 0; i < workload->point_count; i++)
        workload->points[i] = hitgrid_xy(1e7 * cos((double)i), 1e7 * sin((double)i));
}

void workload_diagonals(struct workload *workload, const char *data)
{
    (void)data;
    make_room(workload, STACKED);
    for (size_t i = 0; i < STACKED; i++) {
        double x = (double)i;
        const hitgrid_point ring[] = {
            {x, 0}, {x + 0.25, 0}, {x + SIDE + 0.25, SIDE}, {x + SIDE, SIDE}, {x, 0}};
        workload->things[i].geometry = polygon_of(ring, 5);
    }
    workload_scatter(workload, 300, hitgrid_xy(0, 0), hitgrid_xy(2 * SIDE, SIDE));
}

void workload_near_diagonals(struct workload *workload, const char *data)
{
    workload_diagonals(workload, data);
    workload->question = ASK_CLOSEST;
    workload->radius = INFINITY;
    workload->point_count = 100;
}

static GEOSGeometry *wavy_disc(size_t corners)
{
    hitgrid_point *ring = bench_alloc(corners + 1, sizeof *ring);
    for (size_t i = 0; i <= corners; i++) {
        double angle = 2 * M_PI * (double)(i % corners) / (double)corners;
        double radius = SIDE * (0.8 + 0.1 * sin(7 * angle) + 0.01 * sin(1001 * angle));
        ring[i] = hitgrid_xy(radius * cos(angle), radius * sin(angle));
    }
    GEOSGeometry *polygon = polygon_of(ring, corners + 1);
    free(ring);
    return polygon;
}

void workload_identical(struct workload *workload, const char *data)
{
    (void)data;
    make_room(workload, STACKED);
    for (size_t i = 0; i < STACKED; i++)
        workload->things[i].geometry = wavy_disc(8);
    workload_scatter(workload, 100, hitgrid_xy(-SIDE, -SIDE), hitgrid_xy(SIDE, SIDE));
}

void workload_huge(struct workload *workload, const char *data)
{
    (void)data;
    make_room(workload, 1);
    workload->things[0].geometry = wavy_disc(1000000);
    workload_scatter(workload, 100000, hitgrid_xy(-SIDE, -SIDE), hitgrid_xy(SIDE, SIDE));
}

/* GEOS's tree cannot change once it is built, so it only answers. */
void workload_steady_puts(struct workload *workload, const char *data)
{
    workload_counties(workload, data);
    workload->puts_between = 10;
}
