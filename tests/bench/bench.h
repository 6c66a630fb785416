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
#define SAMPLED_CELLS 5000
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
    ASK_SWEEPS, /* Of a circle of the workload's radius. */
    ASK_MOVES,
    ASK_VORONOI /* Of the things' centres. */
};

struct workload {
    enum question question;
    hitgrid_space space;
    uint64_t history; /* How many ticks its set keeps. */
    bool text_ids;    /* As in a file of zones: five characters. */
    bool in_rows;     /* The replies are not packed. */
    bool as_lines;    /* The things are only the rings of their polygons. */
    double radius;
    struct thing *things;
    size_t thing_count;
    hitgrid_point *points;
    size_t point_count;
    hitgrid_point *ends;     /* Of the rays or sweeps from the points. */
    hitgrid_motion *motions; /* Steps of one motion for each thing. */
    size_t motion_count;
    size_t puts_between; /* Things that are put again before each batch. */
};

/* What one point or ray was answered. A body's id is its place in `things`. */
struct answer {
    uint64_t hits;
    uint64_t digest; /* Of the ids, in any order. */
    double distance; /* Of the nearest. */
};

/* The answers of one run. */
struct tally {
    uint64_t hits;
    size_t answered;
    struct answer *each; /* NULL in a run that is timed. */
};

static inline void tally_hit(struct tally *tally, uint64_t id)
{
    tally->hits++;
    if (tally->each) {
        uint64_t mixed = (id + 1) * 0x9e3779b97f4a7c15U;
        tally->each[tally->answered].hits++;
        tally->each[tally->answered].digest += mixed ^ mixed >> 29;
    }
}

static inline void tally_distance(struct tally *tally, double distance)
{
    if (tally->each)
        tally->each[tally->answered].distance = distance;
}

/* A library in this process. `run` asks the workload's question, which may have changed. */
struct peer {
    const char *name;
    double tolerance; /* The share of the answers that may differ from hitgrid's. */
    void *(*prepare)(const struct workload *workload);
    void (*run)(void *state, struct tally *tally);
    void (*release)(void *state);
    void (*tidy)(void *state); /* If not NULL: after each run, off the clock. */
    /* For ASK_VORONOI, after a run: fails unless the set of cells is right. */
    void (*check_cells)(void *state, hitgrid *client, const char *sites, const char *cells);
    /* If above 0, it breaks ties its own way, so distances are compared, to within this. */
    double distance_error;
    /* If set, its answers are to another question, and this checks hitgrid's in their place. */
    void (*check)(hitgrid *client, const char *set, const struct workload *workload);
};

extern const struct peer geos_peer, geos_voronoi_peer, box2d_peer, nanoflann_peer, s2_peer;

/*
 * hitgrid itself, with the same workload in the plane, or with zones that have no position. It asks
 * through this client.
 */
extern const struct peer planar_peer, planar_towers_peer, unplaced_peer;
extern hitgrid *planar_client;

__attribute__((noreturn)) void bench_fail(const char *what, const char *why);
void *bench_alloc(size_t count, size_t size);
const char *bench_variable(const char *name);
double bench_nanoseconds(void);
/* The processor time that a process has had, in nanoseconds. 0 is this process. */
double bench_cpu_nanoseconds(pid_t process);
double bench_median(double *times);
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
void workload_sweeps(struct workload *workload, const char *data);
void workload_moves(struct workload *workload, const char *data);
void workload_shuffled_moves(struct workload *workload, const char *data);
void workload_towers(struct workload *workload, const char *data);
void workload_earth_towers(struct workload *workload, const char *data);
void workload_coasts(struct workload *workload, const char *data);
void workload_nearest_country(struct workload *workload, const char *data);
void workload_placed_counties(struct workload *workload, const char *data);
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
void workload_aurora(struct workload *workload, const char *data);
void workload_scatter(struct workload *workload, size_t count, hitgrid_point min,
                      hitgrid_point max);
void workload_arena(struct workload *workload, size_t count, double side, uint64_t seed);

/* Draws an end for each point, this far from it. */
void workload_aim(struct workload *workload, double length);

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
/* Asks the whole workload, and returns the number of hits, moves or cells. `each` may be NULL. */
uint64_t remote_run(hitgrid *client, const char *set, const struct workload *workload,
                    struct answer *each);
/* Waits for the reply to the request that had this status. */
hitgrid_reply *remote_await(hitgrid *client, hitgrid_status status);

void remote_count(const hitgrid_reply *reply, struct tally *tally);
void remote_drop(hitgrid *client, const char *set);

/* Waits until the server has stopped freeing and indexing in the background. */
void remote_settle(hitgrid *client);

/* These end the benchmark if an answer is wrong. */

/* Compares them one by one, and frees both lists. */
void check_answers(const struct peer *peer, struct answer *ours, struct answer *theirs,
                   size_t count);
/* Every body must be exactly where the workload's last motions put it. */
void check_poses(hitgrid *client, const char *set, const struct workload *workload);
/* For a sample of the points, the nearest of the things' centres must be that of brute force. */
void check_nearest_on_earth(hitgrid *client, const char *set, const struct workload *workload);
/* Places near a sample of the sites must each lie in the cell of the site nearest to them. */
void check_cells_by_distance(hitgrid *client, const char *sites, const char *cells,
                             const struct workload *workload);

void singles_run(const char *address, pid_t server, const char *data, bool pipelined, bool lone);
void cluster_run(const char *program);
void reach_run(hitgrid *client, const char *data);
void growth_run(hitgrid *client);
void tracking_run(hitgrid *client);
void proportion_run(hitgrid *client);

/* Only the row about pipelined writes, for whichever store the server has. */
void proportion_run_singles(hitgrid *client, const char *name);

/* Returns its seconds. What it writes is read and counted, and must have that many lines. */
double bench_command(char *const *command, size_t lines, double *megabytes);

/* Plays many matches at once, and prints how long their ticks took. */
void matches_run(const char *program, const char *address, const char *data, bool is_tiled);

/* Times shortest paths beside Detour, and what it takes to build and to mend their mesh. */
void paths_run(hitgrid *client, const char *data);

/* Times rays at a past time against rays in the present. */
void rewind_run(hitgrid *client);

struct daemon;

/* Starts a server on its own core, and goes back to the benchmark's. */
void bench_start(struct daemon *daemon, const char *program,
                 bool (*start)(struct daemon *, const char *));

/* The most that a running process has had resident. */
double peak_megabytes(pid_t pid);

void lookup_run(const char *program, const char *address, const char *data);
void http_run(const char *program, const char *data);
void restart_run(const char *program, const char *data);
void tls_run(const char *program, hitgrid *plain, const char *data);
void footprint_run(const char *program);

/* Times one large batch on a server with two workers, against one with one. */
void workers_run(const char *program);

/* Lets this process, and the servers that it starts, use all its cores; or only its own again. */
void bench_unpin(bool unpinned);

#ifdef __cplusplus
}
#endif

#endif
