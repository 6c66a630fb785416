/* The cities' coverage cells: starting again from the disk, against putting them into a memory set.
 */
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"
#include "tests/support/daemon.h"

#define ROUNDS 5
#define PAGE 2000

struct cells {
    struct page {
        hitgrid_reply *reply;
        hitgrid_body bodies[PAGE];
    } * pages;
    size_t page_count, count;
    hitgrid_space space;
    hitgrid_point site;
};

static void make_cells(hitgrid *client, const struct workload *sites, struct cells *cells)
{
    const hitgrid_coverage_options on_disk = {.keep = HITGRID_KEEP_DISK};
    *cells = (struct cells){bench_alloc(sites->thing_count / PAGE + 1, sizeof *cells->pages),
                            .space = sites->space, sites->things[0].centre};
    remote_load(client, "sites", sites);
    hitgrid_set_blocking(client, true);
    remote_check(client, hitgrid_voronoi(client, "sites", "cells", &on_disk, NULL, NULL));
    const char *cursor = NULL;
    do {
        struct page *page = &cells->pages[cells->page_count++];
        remote_check(client, hitgrid_scan(client, "cells", cursor, PAGE, &page->reply));
        for (size_t i = 0; i < hitgrid_reply_count(page->reply); i++, cells->count++)
            page->bodies[i] = *hitgrid_reply_body(page->reply, i);
        cursor = hitgrid_reply_cursor(page->reply);
    } while (cursor);
}

static void await_answer(hitgrid *client, const char *set, const struct cells *cells)
{
    remote_check(client, hitgrid_contains(client, set, cells->site, NULL, NULL));
    while (hitgrid_pending(client) > 1)
        hitgrid_reply_free(remote_collect(client));
    hitgrid_reply *reply = remote_collect(client);
    if (!hitgrid_reply_hit(reply, 0, 0))
        bench_fail(set, "a site is in no cell");
    hitgrid_reply_free(reply);
}

/* On an empty server of its own, so that no other set's index is being built meanwhile. */
static double time_put(const char *program, const struct cells *cells)
{
    const hitgrid_set_options options = {cells->space, .keep = HITGRID_KEEP_MEMORY};
    struct daemon daemon;
    bench_start(&daemon, program, daemon_start);
    hitgrid *client = remote_connect(daemon.address);
    double start = bench_nanoseconds();
    remote_check(client, hitgrid_create(client, "copy", &options, NULL));
    for (const struct page *page = cells->pages; page < cells->pages + cells->page_count; page++) {
        remote_check(client, hitgrid_put(client, "copy", page->bodies,
                                         hitgrid_reply_count(page->reply), NULL));
        while (hitgrid_pending(client) > 2)
            hitgrid_reply_free(remote_collect(client));
    }
    await_answer(client, "copy", cells);
    double time = bench_nanoseconds() - start;
    hitgrid_free(client);
    daemon_stop(&daemon);
    return time;
}

static double time_restart(struct daemon *daemon, const char *program, const struct cells *cells)
{
    double start = bench_nanoseconds();
    bench_start(daemon, program, daemon_resume);
    hitgrid *client = remote_connect(daemon->address);
    await_answer(client, "cells", cells);
    double time = bench_nanoseconds() - start;
    hitgrid_free(client);
    daemon_suspend(daemon);
    return time;
}

static void compare(const char *program, const struct workload *sites)
{
    struct daemon daemon;
    struct cells cells;
    double puts[ROUNDS];
    double restarts[ROUNDS];
    bench_start(&daemon, program, daemon_start);
    hitgrid *client = remote_connect(daemon.address);
    make_cells(client, sites, &cells);
    hitgrid_free(client);
    daemon_suspend(&daemon);
    for (size_t round = 0; round < ROUNDS; round++) {
        puts[round] = time_put(program, &cells);
        restarts[round] = time_restart(&daemon, program, &cells);
    }
    bench_sort(puts, ROUNDS);
    bench_sort(restarts, ROUNDS);
    printf("restart: %zu %s cells answer after %.0f ms, and take %.0f ms to put: %.2f times as "
           "long (target 3)\n",
           cells.count, sites->space == HITGRID_EARTH ? "earth" : "plane",
           restarts[ROUNDS / 2] / 1e6, puts[ROUNDS / 2] / 1e6,
           restarts[ROUNDS / 2] / puts[ROUNDS / 2]);
    for (size_t i = 0; i < cells.page_count; i++)
        hitgrid_reply_free(cells.pages[i].reply);
    free(cells.pages);
    scratch_remove(&daemon.data);
}

void restart_run(const char *program, const char *data)
{
    struct workload sites = {0};
    workload_city_sites(&sites, data);
    compare(program, &sites);
    sites.space = HITGRID_EARTH;
    compare(program, &sites);
    workload_free(&sites);
}
