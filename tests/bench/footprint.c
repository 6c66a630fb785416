/* The most memory that a server of its own ever takes for the cells of a million sites. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "tests/support/daemon.h"

double peak_megabytes(pid_t pid)
{
    char line[256];
    double kilobytes = 0;
    snprintf(line, sizeof line, "/proc/%ld/status", (long)pid);
    FILE *status = fopen(line, "r");
    if (!status)
        bench_fail(line, "cannot be read");
    while (fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmHWM:", 6) == 0)
            kilobytes = strtod(line + 6, NULL);
    }
    fclose(status);
    return kilobytes * 1024 / 1e6;
}

void footprint_run(const char *program)
{
    struct daemon daemon;
    struct workload sites = {0};
    bench_start(&daemon, program, daemon_start);
    hitgrid *client = remote_connect(daemon.address);
    workload_million_sites(&sites, NULL);
    remote_load(client, "sites", &sites);
    double before = peak_megabytes(daemon.pid);
    uint64_t cells = remote_run(client, "sites", &sites, NULL);
    printf("\nfootprint: %.0f MB at the peak for %llu cells, of which %.0f for the sites (target "
           "1000)\n",
           peak_megabytes(daemon.pid), (unsigned long long)cells, before);
    hitgrid_free(client);
    workload_free(&sites);
    if (!daemon_stop(&daemon))
        bench_fail(program, "did not stop cleanly");
}
