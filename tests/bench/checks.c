/* Checks hitgrid's answers, one by one and off the clock. */
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

/* On the Earth a cell's border is within a metre of the true one. */
#define BORDER_METRES 2

static void fail_at(const char *who, const char *what, size_t index)
{
    char why[160];
    snprintf(why, sizeof why, "%s %zu", what, index);
    bench_fail(who, why);
}

void check_answers(const char *peer, struct answer *ours, struct answer *theirs, size_t count,
                   double tolerance)
{
    size_t differing = 0;
    uint64_t hits = 0;
    for (size_t i = 0; i < count; i++) {
        hits += ours[i].hits;
        differing += ours[i].hits != theirs[i].hits || ours[i].digest != theirs[i].digest;
        if ((double)differing > tolerance * (double)count)
            fail_at(peer, "its answers are not those of hitgrid, as for query", i);
    }
    if (hits == 0)
        bench_fail(peer, "there was no hit to compare");
    free(ours);
    free(theirs);
}

void check_poses(hitgrid *client, const char *set, const struct workload *workload)
{
    const hitgrid_motion *last = workload->motions + workload->motion_count - workload->thing_count;
    hitgrid_reply *page =
        remote_await(client, hitgrid_scan(client, set, NULL, workload->thing_count, NULL));
    if (hitgrid_reply_count(page) != workload->thing_count)
        bench_fail("moves", "bodies are missing");
    for (size_t i = 0; i < workload->thing_count; i++) {
        const hitgrid_body *body = hitgrid_reply_body(page, i);
        const hitgrid_motion *motion = &last[body->id.number];
        if (body->position.x != motion->position.x || body->position.y != motion->position.y ||
            body->angle != motion->angle)
            fail_at("moves", "the pose is not the last one sent for body", body->id.number);
    }
    hitgrid_reply_free(page);
}

static bool has_id(const hitgrid_reply *reply, uint64_t id)
{
    const hitgrid_hit *hit;
    size_t index = 0;
    while ((hit = hitgrid_reply_hit(reply, 0, index)) && hit->id.number != id)
        index++;
    return hit != NULL;
}

void check_cells_by_distance(hitgrid *client, const char *sites, const char *cells,
                             const struct workload *workload)
{
    for (size_t i = 0; i < SAMPLED_CELLS; i++) {
        hitgrid_point place = workload->points[i];
        hitgrid_reply *cell =
            remote_await(client, hitgrid_contains(client, cells, place, NULL, NULL));
        hitgrid_reply *nearest =
            remote_await(client, hitgrid_closest(client, sites, place, 1e9, NULL, NULL));
        double reach = hitgrid_reply_hit(nearest, 0, 0)->distance + BORDER_METRES;
        hitgrid_reply *near =
            remote_await(client, hitgrid_within(client, sites, place, reach, NULL, NULL));
        if (!hitgrid_reply_hit(cell, 0, 0) ||
            !has_id(near, hitgrid_reply_hit(cell, 0, 0)->id.number))
            fail_at("voronoi", "the cell is not that of the nearest site at place", i);
        hitgrid_reply_free(cell);
        hitgrid_reply_free(nearest);
        hitgrid_reply_free(near);
    }
}
