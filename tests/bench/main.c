/* Runs each workload on hitgrid and its peers in turns. Usage: bench HITGRIDD DATA [WORKLOAD]... */
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"
#include "tests/support/daemon.h"

#define SET "bench"
#define MOST_PEERS 2

static const struct entry {
    const char *name;
    void (*make)(struct workload *, const char *);
    bool needs_data;
    double target;
    const struct peer *peers[MOST_PEERS];
    double megabytes; /* The target for the set, if it has one. */
} entries[] = {
    {"counties", workload_counties, true, 15, {&geos_peer}, 15},
    {"counties-placed", workload_placed_counties, true, 0.5, {&unplaced_peer}, 0},
    {"countries", workload_countries, true, 25, {&geos_peer}, 40},
    {"borders", workload_borders, true, 15, {&geos_peer}, 0},
    {"closest", workload_closest, false, 6, {&geos_peer, &box2d_peer}, 25},
    {"within", workload_within, false, 4, {&geos_peer, &box2d_peer}, 0},
    {"rays", workload_rays, false, 10, {&box2d_peer}, 0},
    {"sweeps", workload_sweeps, false, 5, {&box2d_peer}, 0},
    {"moves", workload_moves, false, 2.5, {&box2d_peer}, 0},
    {"moves-shuffled", workload_shuffled_moves, false, 1, {&box2d_peer}, 0},
    {"towers", workload_towers, true, 4, {&nanoflann_peer}, 0},
    {"towers-earth", workload_earth_towers, true, 1 / 1.3, {&planar_towers_peer}, 0},
    {"coasts", workload_coasts, true, 5, {&s2_peer}, 0},
    {"nearest-country", workload_nearest_country, true, 5, {&s2_peer}, 0},
    {"countries-earth", workload_earth_countries, true, 1 / 1.3, {&planar_peer}, 0},
    {"voronoi", workload_sites, false, 4, {&geos_voronoi_peer}, 0},
    {"voronoi-cities", workload_city_sites, true, 4, {&geos_voronoi_peer}, 0},
    {"voronoi-earth", workload_earth_city_sites, true, 0.1, {&planar_peer}, 0},
    {"voronoi-million", workload_million_sites, false, 4, {&geos_voronoi_peer}, 0},
    {"clustered", workload_clustered, false, 1, {&geos_peer}, 0},
    {"outlier", workload_outlier, false, 1, {&geos_peer}, 0},
    {"far", workload_far, false, 1, {&geos_peer}, 0},
    {"diagonals", workload_diagonals, false, 1, {&geos_peer}, 0},
    {"near-diagonals", workload_near_diagonals, false, 1, {&geos_peer}, 0},
    {"identical", workload_identical, false, 1, {&geos_peer}, 0},
    {"huge", workload_huge, false, 1, {&geos_peer}, 0},
    {"steady-puts", workload_steady_puts, true, 1, {&geos_peer}, 0},
};

/* Nanoseconds a question, in each round. Processor time is that of the client and the server. */
struct times {
    double wall[BENCH_ROUNDS], cpu[BENCH_ROUNDS];
};

struct contest {
    const struct entry *entry;
    struct workload workload;
    hitgrid *client;
    pid_t server;
    void *states[MOST_PEERS];
    struct times ours, theirs[MOST_PEERS];
};

void bench_fail(const char *what, const char *why)
{
    fprintf(stderr, "bench: %s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

void *bench_alloc(size_t count, size_t size)
{
    void *block = calloc(count + 1, size);
    if (!block)
        bench_fail("calloc", "out of memory");
    return block;
}

double bench_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

double bench_cpu_nanoseconds(pid_t process)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0)
        bench_fail("processor time", "cannot be read");
    return 1e9 * (double)used.tv_sec + (double)used.tv_nsec;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void bench_sort(double *times, size_t count)
{
    qsort(times, count, sizeof *times, compare_times);
}

double bench_median(double *times)
{
    bench_sort(times, BENCH_ROUNDS);
    return times[BENCH_ROUNDS / 2];
}

static double print_times(double *times)
{
    bench_sort(times, BENCH_ROUNDS);
    int width =
        printf("%.0f (%.0f-%.0f)", times[BENCH_ROUNDS / 2], times[0], times[BENCH_ROUNDS - 1]);
    printf("%*s", width < 28 ? 28 - width : 1, "");
    return times[BENCH_ROUNDS / 2];
}

static bool is_near(uint64_t ours, uint64_t theirs, double tolerance)
{
    return fabs((double)ours - (double)theirs) <= tolerance * (double)ours;
}

static size_t size_of(const struct workload *workload)
{
    return workload->question == ASK_MOVES ? workload->motion_count : workload->point_count;
}

/* Call it before a run and after it. */
static void read_clocks(const struct contest *contest, struct times *times, size_t round,
                        bool after)
{
    double count = (double)size_of(&contest->workload);
    double cpu = bench_cpu_nanoseconds(0) + bench_cpu_nanoseconds(contest->server);
    times->wall[round] = bench_nanoseconds() / count - (after ? times->wall[round] : 0);
    times->cpu[round] = cpu / count - (after ? times->cpu[round] : 0);
}

static void play_round(struct contest *contest, size_t round)
{
    const struct workload *workload = &contest->workload;
    const struct peer *const *peers = contest->entry->peers;
    read_clocks(contest, &contest->ours, round, false);
    uint64_t hits = remote_run(contest->client, SET, workload, NULL);
    read_clocks(contest, &contest->ours, round, true);
    for (size_t i = 0; i < MOST_PEERS && peers[i]; i++) {
        struct tally theirs = {0};
        read_clocks(contest, &contest->theirs[i], round, false);
        peers[i]->run(contest->states[i], &theirs);
        read_clocks(contest, &contest->theirs[i], round, true);
        if (peers[i]->tidy)
            peers[i]->tidy(contest->states[i]);
        if (!is_near(hits, theirs.hits, peers[i]->tolerance))
            bench_fail(peers[i]->name, "it has another number of hits than hitgrid");
    }
}

/* One more run of each, off the clock, in which every answer is kept. */
static void compare_answers(struct contest *contest, const struct peer *peer, void *state)
{
    const struct workload *workload = &contest->workload;
    hitgrid *client = contest->client;
    struct tally theirs = {0};
    if (peer->check) {
        peer->check(client, SET, workload);
    } else if (workload->question == ASK_VORONOI) {
        peer->run(state, &theirs);
        hitgrid_reply_free(
            remote_await(client, hitgrid_voronoi(client, SET, "checked", NULL, NULL, NULL)));
        peer->check_cells(state, client, SET, "checked");
        remote_drop(client, "checked");
    } else {
        struct answer *ours = bench_alloc(workload->point_count, sizeof *ours);
        theirs.each = bench_alloc(workload->point_count, sizeof *ours);
        remote_run(client, SET, workload, ours);
        peer->run(state, &theirs);
        check_answers(peer, ours, theirs.each, workload->point_count);
    }
    if (peer->tidy)
        peer->tidy(state);
}

void bench_row(const char *name, double *ours, const char *peer, double *theirs, double target,
               const char *more)
{
    printf("%-17s", name);
    double our_time = print_times(ours);
    printf("%-10s", peer);
    double ratio = print_times(theirs) / our_time;
    printf(target > 0 ? "%8.2f %6.2f %-6s" : "%8.2f", ratio, target,
           ratio < target ? "missed" : "");
    printf("%s\n", more);
    fflush(stdout);
}

static void print_contest(struct contest *contest, uint64_t bytes)
{
    const struct entry *entry = contest->entry;
    double megabytes = (double)bytes / 1e6;
    char memory[64];
    snprintf(memory, sizeof memory, entry->megabytes > 0 ? "%7.1f (target %.0f%s)" : "%7.1f",
             megabytes, entry->megabytes, megabytes > entry->megabytes ? ", missed" : "");
    for (size_t i = 0; i < MOST_PEERS && entry->peers[i]; i++) {
        char more[96];
        snprintf(more, sizeof more, "%7.2f%s",
                 bench_median(contest->theirs[i].cpu) / bench_median(contest->ours.cpu), memory);
        bench_row(entry->name, contest->ours.wall, entry->peers[i]->name, contest->theirs[i].wall,
                  entry->target, more);
    }
}

static void run(const struct entry *entry, hitgrid *client, pid_t server, const char *data)
{
    struct contest contest = {entry, .client = client, .server = server};
    struct workload *workload = &contest.workload;
    entry->make(workload, data);
    uint64_t bytes = remote_load(client, SET, workload);
    for (size_t i = 0; i < MOST_PEERS && entry->peers[i]; i++)
        contest.states[i] = entry->peers[i]->prepare(workload);
    /* The first go at round 0 does not count: GEOS builds its indexes on first use. */
    for (size_t turn = 0; turn <= BENCH_ROUNDS; turn++) {
        workload_advance(workload);
        play_round(&contest, turn > 0 ? turn - 1 : 0);
    }
    print_contest(&contest, bytes);
    /* Moves have no answers, so see where the bodies ended up, and that the index knows. */
    if (workload->question == ASK_MOVES) {
        check_poses(client, SET, workload);
        workload->question = ASK_WITHIN;
    }
    for (size_t i = 0; i < MOST_PEERS && entry->peers[i]; i++) {
        compare_answers(&contest, entry->peers[i], contest.states[i]);
        entry->peers[i]->release(contest.states[i]);
    }
    workload_free(workload);
    remote_drop(client, SET);
    remote_settle(client);
}

static bool is_chosen(const char *name, int argc, char **argv)
{
    bool chosen = argc == 3;
    for (int i = 3; i < argc; i++)
        chosen |= strcmp(argv[i], name) == 0;
    return chosen;
}

static cpu_set_t allowed;

/* Pins this process to the first or the last of the cores. */
static void pin(bool last)
{
    cpu_set_t one;
    for (size_t i = 0; i < CPU_SETSIZE; i++) {
        size_t core = last ? CPU_SETSIZE - 1 - i : i;
        if (CPU_ISSET(core, &allowed)) {
            CPU_ZERO(&one);
            CPU_SET(core, &one);
            sched_setaffinity(0, sizeof one, &one);
            return;
        }
    }
}

void bench_unpin(bool unpinned)
{
    if (unpinned)
        sched_setaffinity(0, sizeof allowed, &allowed);
    else
        pin(true);
}

void bench_start(struct daemon *daemon, const char *program,
                 bool (*start)(struct daemon *, const char *))
{
    pin(false);
    if (!start(daemon, program))
        bench_fail(program, "did not start");
    pin(true);
}

static void print_machine(void)
{
    char line[256] = "";
    FILE *cpus = fopen("/proc/cpuinfo", "r");
    while (cpus && fgets(line, sizeof line, cpus) && strncmp(line, "model name", 10) != 0)
        line[0] = '\0';
    if (cpus)
        fclose(cpus);
    const char *model = strstr(line, ": ") ? strstr(line, ": ") + 2 : "unknown processor";
    printf("%.*s, %d cores; GEOS %s\n", (int)strcspn(model, "\n"), model, CPU_COUNT(&allowed),
           GEOSversion());
    printf(
        "Nanoseconds a point, ray, move, site or request: the median of %d rounds (least-most)\n\n",
        BENCH_ROUNDS);
    printf("%-17s%-28s%-38s%8s %6s %13s%7s\n", "workload", "hitgrid, TCP", "peer", "ratio",
           "target", "by CPU", "set MB");
}

static void run_beside_peers(hitgrid *client, const struct daemon *daemon, int argc, char **argv)
{
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        bool chosen = is_chosen(entries[i].name, argc, argv);
        if (chosen && entries[i].needs_data && !*argv[2])
            printf("%-17sskipped: it needs DATA=folder\n", entries[i].name);
        else if (chosen)
            run(&entries[i], client, daemon->pid, argv[2]);
    }
    bool pipelined = is_chosen("pipeline", argc, argv);
    if ((pipelined || is_chosen("latency", argc, argv)) && *argv[2])
        singles_run(daemon->address, daemon->pid, argv[2], pipelined,
                    is_chosen("latency", argc, argv));
}

int main(int argc, char **argv)
{
    struct daemon daemon;
    if (argc < 3 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        bench_fail("usage", "bench HITGRIDD DATA [WORKLOAD]...");
    bench_start(&daemon, argv[1], daemon_start);
    initGEOS(NULL, NULL);
    hitgrid *client = planar_client = remote_connect(daemon.address);
    print_machine();
    run_beside_peers(client, &daemon, argc, argv);
    if (is_chosen("cluster", argc, argv))
        cluster_run(argv[1]);
    if (is_chosen("proportion", argc, argv))
        proportion_run(client);
    if (is_chosen("rewind", argc, argv))
        rewind_run(client);
    if (is_chosen("paths", argc, argv))
        paths_run(client, argv[2]);
    if (is_chosen("track", argc, argv))
        tracking_run(client);
    if (is_chosen("voronoi-ranges", argc, argv) && *argv[2])
        reach_run(client, argv[2]);
    if (is_chosen("growth", argc, argv))
        growth_run(client);
    if (is_chosen("matches", argc, argv))
        matches_run(argv[1], daemon.address, argv[2], false);
    if (is_chosen("matches-tiled", argc, argv))
        matches_run(argv[1], daemon.address, argv[2], true);
    if (is_chosen("lookup", argc, argv) && *argv[2])
        lookup_run(argv[1], daemon.address, argv[2]);
    if (is_chosen("http", argc, argv) && *argv[2])
        http_run(argv[1], argv[2]);
    if (is_chosen("restart", argc, argv) && *argv[2])
        restart_run(argv[1], argv[2]);
    if (is_chosen("tls", argc, argv) && *argv[2])
        tls_run(argv[1], client, argv[2]);
    if (is_chosen("workers", argc, argv))
        workers_run(argv[1]);
    if (is_chosen("footprint", argc, argv))
        footprint_run(argv[1]);
    hitgrid_free(client);
    finishGEOS();
    return daemon_stop(&daemon) ? EXIT_SUCCESS : EXIT_FAILURE;
}
