/* `hitgrid lookup` of ten million rows in the counties, against awk's copying of the same file. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "tests/support/daemon.h"

#define REPEATS 10
#define ROUNDS 5

static void write_rows(const char *path, const struct workload *counties, size_t repeats)
{
    FILE *file = fopen(path, "w");
    if (!file)
        bench_fail(path, "cannot be written");
    fputs("id,lon,lat\n", file);
    for (size_t i = 0; i < repeats * counties->point_count; i++) {
        hitgrid_point p = counties->points[i % counties->point_count];
        fprintf(file, "%zu,%.6f,%.6f\n", i, p.x, p.y);
    }
    fclose(file);
}

void lookup_run(const char *program, const char *address, const char *data)
{
    struct workload counties = {0};
    struct scratch scratch;
    char cli[1024];
    char path[1024];
    hitgrid *client = remote_connect(address);
    workload_counties(&counties, data);
    remote_load(client, "counties", &counties);
    if (!scratch_make(&scratch))
        bench_fail("lookup", "there is no temporary folder");
    snprintf(cli, sizeof cli, "%.*s", (int)strlen(program) - 1, program);
    snprintf(path, sizeof path, "%s/points.csv", scratch.path);
    char *const lookup[] = {cli, "-s", (char *)address, "lookup", "counties", path, NULL};
    char *const copy[] = {"awk", "-F,", "{ print $0 \",\" $2 + $3 }", path, NULL};
    double ours[ROUNDS];
    double theirs[ROUNDS];
    double megabytes[2] = {0};
    size_t rows = REPEATS * counties.point_count;
    write_rows(path, &counties, 1);
    bench_command(lookup, counties.point_count + 1, &megabytes[0]);
    write_rows(path, &counties, REPEATS);
    for (size_t round = 0; round < ROUNDS; round++) {
        ours[round] = bench_command(lookup, rows + 1, &megabytes[1]);
        theirs[round] = bench_command(copy, rows + 1, NULL);
    }
    bench_sort(ours, ROUNDS);
    bench_sort(theirs, ROUNDS);
    printf(
        "lookup: %.2f million rows a second (target 1), %.2f times as fast as awk adds a column; "
        "%.1f MB for %zu rows, %.1f MB for a tenth\n",
        (double)rows / ours[ROUNDS / 2] / 1e6, theirs[ROUNDS / 2] / ours[ROUNDS / 2], megabytes[1],
        rows, megabytes[0]);
    scratch_remove(&scratch);
    workload_free(&counties);
    hitgrid_free(client);
}
