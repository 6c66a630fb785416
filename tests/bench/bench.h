/* What the workloads and the contestants share. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <geos_c.h>
#include <hitgrid.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BENCH_ROUNDS 7
#define BENCH_SEED 20261225

/* One body, in world coordinates. With no geometry it is the circle. */
struct thing {
    GEOSGeometry *geometry;
    hitgrid_point centre; /* Of its bounding circle; not for ASK_CONTAINS. */
    double radius;
};

enum question {
    ASK_CONTAINS,
    ASK_CLOSEST,
    ASK_WITHIN,
    ASK_RAYS,
    ASK_MOVES,
    ASK_VORONOI /* Of the things' centres. */
};

struct workload {
    enum question question;
    hitgrid_space space;
    bool text_ids; /* As in a file of zones: five characters. */
    double radius;
    struct thing *things;
    size_t thing_count;
    hitgrid_point *points;
    size_t point_count;
    hitgrid_point *ends;     /* Of the rays from the points. */
    hitgrid_motion *motions; /* Steps of one motion for each thing. */
    size_t motion_count;
    size_t puts_between; /* Things that are put again before each batch. */
};

/* A body's id is its place in `things`. */
struct tally {
    uint64_t hits, id_sum;
};

/* A library in this process. `run` asks the workload's question, which may have changed. */
struct peer {
    const char *name;
    double tolerance; /* The share by which its tally may differ. */
    void *(*prepare)(const struct workload *workload);
    struct tally (*run)(void *state);
    void (*release)(void *state);
    void (*tidy)(void *state); /* If not NULL: after each run, off the clock. */
};

extern const struct peer geos_peer, geos_voronoi_peer, box2d_peer;

/* hitgrid itself, with the same workload in the plane. It asks through this client. */
extern const struct peer planar_peer;
extern hitgrid *planar_client;

__attribute__((noreturn)) void bench_fail(const char *what, const char *why);
void *bench_alloc(size_t count, size_t size);
const char *bench_variable(const char *name);
double bench_nanoseconds(void);
void bench_sort(double *times, size_t count);

/* A line of the table, from BENCH_ROUNDS times each. A target of 0 is none. */
void bench_row(const char *name, double *ours, const char *peer, double *theirs, double target,
               const char *more);

/* `data` is the folder of real data. */
void workload_counties(struct workload *workload, const char *data);
void workload_countries(struct workload *workload, const char *data);
void workload_borders(struct workload *workload, const char *data);
void workload_closest(struct workload *workload, const char *data);
void workload_within(struct workload *workload, const char *data);
void workload_rays(struct workload *workload, const char *data);
void workload_moves(struct workload *workload, const char *data);
void workload_towers(struct workload *workload, const char *data);
void workload_earth_countries(struct workload *workload, const char *data);
void workload_sites(struct workload *workload, const char *data);
void workload_million_sites(struct workload *workload, const char *data);
void workload_city_sites(struct workload *workload, const char *data);
void workload_earth_city_sites(struct workload *workload, const char *data);
void workload_clustered(struct workload *workload, const char *data);
void workload_outlier(struct workload *workload, const char *data);
void workload_far(struct workload *workload, const char *data);
void workload_diagonals(struct workload *workload, const char *data);
void workload_near_diagonals(struct workload *workload, const char *data);
void workload_identical(struct workload *workload, const char *data);
void workload_huge(struct workload *workload, const char *data);
void workload_steady_puts(struct workload *workload, const char *data);
void workload_scatter(struct workload *workload, size_t count, hitgrid_point min,
                      hitgrid_point max);
void workload_arena(struct workload *workload, size_t count, double side, uint64_t seed);

/* Draws new motions, which go on from the last ones. */
void workload_advance(struct workload *workload);

/* The things' places, row by row, for the caller to free. */
size_t *workload_spatial_order(const struct workload *workload);

void workload_free(struct workload *workload);

hitgrid *remote_connect(const char *address);

/* Waits for the next reply, which must be no error. */
hitgrid_reply *remote_collect(hitgrid *client);
void remote_check(hitgrid *client, hitgrid_status status);

/* Replaces a set with the workload's things, and returns the bytes that it takes. */
uint64_t remote_load(hitgrid *client, const char *set, const struct workload *workload);
struct tally remote_run(hitgrid *client, const char *set, const struct workload *workload);

void remote_count(const hitgrid_reply *reply, struct tally *tally);
void remote_drop(hitgrid *client, const char *set);

/* Waits until the server has stopped freeing and indexing in the background. */
void remote_settle(hitgrid *client);

void singles_run(const char *address, const char *data, bool pipelined, bool lone);
void cluster_run(const char *program);
void growth_run(hitgrid *client);

/* Plays many matches at once, and prints how long their ticks took. */
void matches_run(const char *address, const char *data);

struct daemon;

/* Starts a server on its own core, and goes back to the benchmark's. */
void bench_start(struct daemon *daemon, const char *program,
                 bool (*start)(struct daemon *, const char *));

/* The most that a running process has had resident. */
double peak_megabytes(pid_t pid);

void lookup_run(const char *program, const char *address, const char *data);
void restart_run(const char *program, const char *data);
void footprint_run(const char *program);

#ifdef __cplusplus
}
#endif

#endif
