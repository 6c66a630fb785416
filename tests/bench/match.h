/* One match of the `matches` workload: players on a tile map that all matches share. */
#ifndef BENCH_MATCH_H
#define BENCH_MATCH_H

#include "bench.h"
#include "tests/support/random.h"

#define MATCH_PLAYERS 200
#define MATCH_SHOTS 20
#define MATCH_HISTORY 32

struct match {
    hitgrid *client;
    size_t number;
    char set[16];
    struct random random;
    hitgrid_step steps[MATCH_PLAYERS];
    hitgrid_point trail[MATCH_HISTORY][MATCH_PLAYERS]; /* The positions after each tick. */
    /* What each tick asked, for checking its answers. */
    struct volley {
        uint64_t at;
        hitgrid_id shooters[MATCH_SHOTS];
        hitgrid_point from[MATCH_SHOTS], to[MATCH_SHOTS];
        double angles[MATCH_SHOTS];
    } volleys[MATCH_HISTORY];
    uint64_t sent, answered; /* Ticks. */
    uint64_t stops, hits, seen;
};

void match_load_map(hitgrid *client);

/* The same map from a Tiled file, whose tiles `hitgrid load` merges. `program` is the server's
 * path. */
void match_load_tiled_map(const char *program, const char *address);

void match_drop_map(hitgrid *client);
void match_open(struct match *match, const char *address, size_t number);

/* Sends the next tick, unless so many are unanswered that their records would be overwritten. */
bool match_send_tick(struct match *match);

/* Ends the benchmark if a call failed, or if an answer in a sample of the ticks is wrong. */
void match_read_tick(struct match *match, const hitgrid_reply *reply);

#endif
