/* Runs each workload on hitgrid and on GEOS in turns. Usage: bench HITGRIDD DATA [WORKLOAD]... */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"
#include "tests/support/daemon.h"

#define ROUNDS 7

static const struct entry {
    const char *name;
    void (*make)(struct workload *, const char *);
    bool needs_data;
    double target;
} entries[] = {
    {"counties", workload_counties, true, 10}, {"countries", workload_countries, true, 15},
    {"borders", workload_borders, true, 10},   {"closest", workload_arena, false, 5},
    {"towers", workload_towers, true, 10},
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

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double print_times(double *times)
{
    qsort(times, ROUNDS, sizeof *times, compare_times);
    int width = printf("%.0f (%.0f-%.0f)", times[ROUNDS / 2], times[0], times[ROUNDS - 1]);
    printf("%*s", 20 - width, "");
    return times[ROUNDS / 2];
}

static void run(const struct entry *entry, hitgrid *client, const char *data)
{
    struct workload workload = {0};
    entry->make(&workload, data);
    uint64_t bytes = remote_prepare(client, &workload);
    struct geos_peer *peer = geos_prepare(&workload);
    double ours[ROUNDS];
    double theirs[ROUNDS];
    struct tally tally = {0};
    /* Round -1 is not timed: GEOS builds its indexes on first use. */
    for (int round = -1; round < ROUNDS; round++) {
        double start = nanoseconds();
        struct tally expected = geos_run(peer);
        double middle = nanoseconds();
        tally = remote_run(client, &workload);
        double end = nanoseconds();
        if (tally.hits != expected.hits || tally.id_sum != expected.id_sum || tally.hits == 0)
            bench_fail(entry->name, "hitgrid and GEOS give different answers");
        if (round >= 0) {
            theirs[round] = (middle - start) / (double)workload.point_count;
            ours[round] = (end - middle) / (double)workload.point_count;
        }
    }
    printf("%-11s%-9zu%-9llu", entry->name, workload.point_count, (unsigned long long)tally.hits);
    double our_median = print_times(ours);
    double ratio = print_times(theirs) / our_median;
    printf("%5.1fx %5.0fx %7.1f\n", ratio, entry->target, (double)bytes / 1e6);
    fflush(stdout);
    geos_free(peer);
    workload_free(&workload);
}

/* Pins this process to the first or the last of the cores. */
static void pin(const cpu_set_t *allowed, bool last)
{
    cpu_set_t one;
    for (size_t i = 0; i < CPU_SETSIZE; i++) {
        size_t core = last ? CPU_SETSIZE - 1 - i : i;
        if (CPU_ISSET(core, allowed)) {
            CPU_ZERO(&one);
            CPU_SET(core, &one);
            sched_setaffinity(0, sizeof one, &one);
            return;
        }
    }
}

static void print_machine(const cpu_set_t *allowed)
{
    char line[256] = "";
    FILE *cpus = fopen("/proc/cpuinfo", "r");
    while (cpus && fgets(line, sizeof line, cpus) && strncmp(line, "model name", 10) != 0)
        line[0] = '\0';
    if (cpus)
        fclose(cpus);
    const char *model = strstr(line, ": ") ? strstr(line, ": ") + 2 : "unknown processor";
    printf("%.*s, %d cores; GEOS %s\n", (int)strcspn(model, "\n"), model, CPU_COUNT(allowed),
           GEOSversion());
    printf("Nanoseconds a point: the median of %d rounds (least-most)\n\n", ROUNDS);
    printf("%-11s%-9s%-9s%-20s%-20s%6s %6s %7s\n", "workload", "points", "hits", "hitgrid, TCP",
           "GEOS, in process", "ratio", "target", "set MB");
}

int main(int argc, char **argv)
{
    struct daemon daemon;
    cpu_set_t allowed;
    if (argc < 3 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        bench_fail("usage", "bench HITGRIDD DATA [WORKLOAD]...");
    pin(&allowed, false);
    if (!daemon_start(&daemon, argv[1]))
        bench_fail(argv[1], "did not start");
    pin(&allowed, true);
    initGEOS(NULL, NULL);
    hitgrid *client = hitgrid_new();
    if (hitgrid_connect(client, daemon.address) != HITGRID_OK)
        bench_fail("hitgrid", hitgrid_message(client));
    print_machine(&allowed);
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        bool chosen = argc == 3;
        for (int k = 3; k < argc; k++)
            chosen |= strcmp(argv[k], entries[i].name) == 0;
        if (chosen && entries[i].needs_data && !*argv[2])
            printf("%-11sskipped: it needs DATA=folder\n", entries[i].name);
        else if (chosen)
            run(&entries[i], client, argv[2]);
    }
    hitgrid_free(client);
    finishGEOS();
    return daemon_stop(&daemon) ? EXIT_SUCCESS : EXIT_FAILURE;
}
