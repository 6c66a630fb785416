/* What the workloads and the two contestants share. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <geos_c.h>
#include <hitgrid.h>

/* One body, in world coordinates. With no geometry it is the circle. */
struct thing {
    GEOSGeometry *geometry;
    hitgrid_point centre; /* Of its bounding circle; `closest` only. */
    double radius;
};

struct workload {
    bool closest;
    bool text_ids; /* As in a file of zones: five characters. */
    double radius;
    struct thing *things;
    size_t thing_count;
    hitgrid_point *points;
    size_t point_count;
};

/* A body's id is its place in `things`. */
struct tally {
    uint64_t hits, id_sum;
};

_Noreturn void bench_fail(const char *what, const char *why);
void *bench_alloc(size_t count, size_t size);

/* `data` is the folder of real data. */
void workload_counties(struct workload *workload, const char *data);
void workload_countries(struct workload *workload, const char *data);
void workload_borders(struct workload *workload, const char *data);
void workload_arena(struct workload *workload, const char *data);
void workload_towers(struct workload *workload, const char *data);
void workload_free(struct workload *workload);

struct geos_peer *geos_prepare(const struct workload *workload);
struct tally geos_run(struct geos_peer *peer);
void geos_free(struct geos_peer *peer);

/* Returns the bytes that the set takes. */
uint64_t remote_prepare(hitgrid *client, const struct workload *workload);
struct tally remote_run(hitgrid *client, const struct workload *workload);

#endif
