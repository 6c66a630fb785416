/* The arena, and one with ten times the bodies at the same density. */
#include <math.h>
#include <stdio.h>

#include "bench.h"

#define BODIES 100000
#define SIDE 10000
#define LOADS 5

void growth_run(hitgrid *client)
{
    static const char *const sets[] = {"small", "large"};
    struct workload arenas[2];
    double loads[2][LOADS];
    double queries[2][BENCH_ROUNDS];
    double bytes[2];
    for (size_t i = 0; i < 2; i++) {
        double side = i ? SIDE * sqrt(10) : SIDE;
        workload_arena(&arenas[i], i ? 10 * BODIES : BODIES, side, BENCH_SEED);
        workload_scatter(&arenas[i], 200000, hitgrid_xy(0, 0), hitgrid_xy(side, side));
    }
    for (size_t turn = 0; turn < 2 * (size_t)LOADS; turn++) {
        double start = bench_nanoseconds();
        bytes[turn % 2] = (double)remote_load(client, sets[turn % 2], &arenas[turn % 2]);
        loads[turn % 2][turn / 2] = bench_nanoseconds() - start;
        remote_settle(client);
    }
    for (size_t turn = 0; turn < 2 * (size_t)BENCH_ROUNDS; turn++) {
        double start = bench_nanoseconds();
        remote_run(client, sets[turn % 2], &arenas[turn % 2], NULL);
        queries[turn % 2][turn / 2] = bench_nanoseconds() - start;
    }
    for (size_t i = 0; i < 2; i++) {
        bench_sort(loads[i], LOADS);
        bench_sort(queries[i], BENCH_ROUNDS);
        remote_drop(client, sets[i]);
        workload_free(&arenas[i]);
    }
    printf("growth: with 10 times the bodies, closest takes %.2f times as long (target 2), loading "
           "%.1f "
           "and memory %.1f (target 13)\n",
           queries[1][BENCH_ROUNDS / 2] / queries[0][BENCH_ROUNDS / 2],
           loads[1][LOADS / 2] / loads[0][LOADS / 2], bytes[1] / bytes[0]);
}
