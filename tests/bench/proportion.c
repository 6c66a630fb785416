/* Whether work follows the answer: each row times hitgrid against itself on an easier question. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

#define FLEET 500000
#define SIDE 46000.0
#define RARE 5
#define RARE_MASK 2
#define QUERIES 10000
#define CORRIDORS 50
#define CORRIDOR_WIDTH 50.0
#define ZONES 1000
#define WATCHED 5000
#define SINGLES 2000
#define PUT_SIZE 10000

/* Returns the nanoseconds for each query or move. `hard` picks the side. */
typedef double trial(hitgrid *client, const hitgrid_point *places, bool hard, size_t round);

static size_t count_of(hitgrid *client, hitgrid_status status)
{
    hitgrid_reply *reply = remote_await(client, status);
    size_t count = hitgrid_reply_count(reply);
    hitgrid_reply_free(reply);
    return count;
}

static void load(hitgrid *client, const char *set, hitgrid_keep keep, const hitgrid_point *places,
                 size_t count, const hitgrid_shape *shape)
{
    static hitgrid_body bodies[PUT_SIZE];
    static unsigned char props[PUT_SIZE][6];
    count_of(client, hitgrid_create(client, set, &(hitgrid_set_options){.keep = keep}, NULL));
    for (size_t first = 0; first < count; first += PUT_SIZE) {
        size_t size = count - first < PUT_SIZE ? count - first : PUT_SIZE;
        for (size_t i = 0; i < size; i++) {
            size_t id = first + i;
            size_t number = id < ZONES ? id : ZONES;
            /* In msgpack: {"n": number}. */
            const unsigned char encoded[] = {
                0x81, 0xa1, 'n', 0xcd, (unsigned char)(number >> 8), (unsigned char)number};
            for (size_t k = 0; k < sizeof encoded; k++)
                props[i][k] = encoded[k];
            bodies[i] = (hitgrid_body){.id = hitgrid_id_number(id),
                                       .shape = shape,
                                       .position = places[id],
                                       .mask = id < RARE ? RARE_MASK : 1,
                                       .props = {props[i], sizeof encoded}};
        }
        count_of(client, hitgrid_put(client, set, bodies, size, NULL));
    }
}

/* The first `count` bodies each go a few metres from their places, another way in each round. */
static const hitgrid_motion *jiggle(const hitgrid_point *places, size_t count, size_t round)
{
    static hitgrid_motion motions[WATCHED];
    for (size_t i = 0; i < count; i++)
        motions[i] = (hitgrid_motion){.id = hitgrid_id_number(i),
                                      .position = {places[i].x + (double)round, places[i].y}};
    return motions;
}

static double time_closest(hitgrid *client, const hitgrid_point *places,
                           const hitgrid_query_options *filter, size_t round)
{
    const hitgrid_point *points = places + FLEET;
    const hitgrid_motion *moved = jiggle(places, WATCHED, round);
    count_of(client, hitgrid_move(client, "fleet", moved, WATCHED, NULL));
    double start = bench_nanoseconds();
    hitgrid_reply *reply = remote_await(
        client, hitgrid_closest_many(client, "fleet", points, QUERIES, INFINITY, filter, NULL));
    double time = bench_nanoseconds() - start;
    for (size_t i = 0; filter && i < QUERIES; i++) {
        size_t nearest = 0;
        double least = INFINITY;
        for (size_t k = 0; k < RARE; k++) {
            double distance =
                hypot(moved[k].position.x - points[i].x, moved[k].position.y - points[i].y);
            nearest = distance < least ? k : nearest;
            least = fmin(least, distance);
        }
        if (hitgrid_reply_hit(reply, i, 0)->id.number != nearest)
            bench_fail("rare", "a hit is not the nearest of the rare bodies");
    }
    hitgrid_reply_free(reply);
    return time / QUERIES;
}

static double rare_where(hitgrid *client, const hitgrid_point *places, bool hard, size_t round)
{
    const hitgrid_condition rare = {.key = "n", .match = HITGRID_MATCH_RANGE, .max = RARE - 1};
    return time_closest(client, places,
                        hard ? &(hitgrid_query_options){.where = &rare, .where_count = 1} : NULL,
                        round);
}

static double rare_mask(hitgrid *client, const hitgrid_point *places, bool hard, size_t round)
{
    return time_closest(client, places, hard ? &(hitgrid_query_options){.mask = RARE_MASK} : NULL,
                        round);
}

static double time_overlaps(hitgrid *client, const hitgrid_shape *shape, size_t limit)
{
    double start = bench_nanoseconds();
    for (size_t i = 0; i < CORRIDORS; i++)
        remote_check(client, hitgrid_overlaps(client, "fleet", shape,
                                              &(hitgrid_query_options){.limit = limit}, NULL));
    while (hitgrid_pending(client) > 0)
        hitgrid_reply_free(remote_collect(client));
    return (bench_nanoseconds() - start) / CORRIDORS;
}

static hitgrid_shape square(hitgrid_point *corners, double side)
{
    corners[0] = hitgrid_xy((SIDE - side) / 2, (SIDE - side) / 2);
    corners[1] = hitgrid_xy((SIDE + side) / 2, (SIDE + side) / 2);
    return (hitgrid_shape){.type = HITGRID_BOX, .points = corners, .point_count = 2};
}

/* Against a square of the same area, and so with as many hits. */
static double corridor(hitgrid *client, const hitgrid_point *places, bool hard, size_t round)
{
    (void)places, (void)round;
    hitgrid_point ring[] = {{0, -CORRIDOR_WIDTH},
                            {SIDE, SIDE - CORRIDOR_WIDTH},
                            {SIDE, SIDE + CORRIDOR_WIDTH},
                            {0, CORRIDOR_WIDTH}};
    hitgrid_shape shape =
        hard ? (hitgrid_shape){.type = HITGRID_POLYGON, .points = ring, .point_count = 4}
             : square(ring, sqrt(2 * CORRIDOR_WIDTH * SIDE));
    return time_overlaps(client, &shape, 0);
}

/* The first ten of all the bodies, against a square that holds about ten. */
static double limited(hitgrid *client, const hitgrid_point *places, bool hard, size_t round)
{
    (void)places, (void)round;
    hitgrid_point corners[2];
    hitgrid_shape shape = square(corners, hard ? SIDE : SIDE * sqrt(10.0 / FLEET));
    return time_overlaps(client, &shape, hard ? 10 : 0);
}

static double watches(hitgrid *client, const hitgrid_point *places, bool hard, size_t round)
{
    uint64_t ids[ZONES];
    size_t count = hard ? ZONES : 1;
    for (size_t i = 0; i < count; i++) {
        const hitgrid_condition own = {
            .key = "n", .match = HITGRID_MATCH_RANGE, .min = (double)i, .max = (double)i};
        hitgrid_reply *reply = remote_await(
            client,
            hitgrid_watch(client, "fences", "watched", 0, 0,
                          &(hitgrid_query_options){.where = &own, .where_count = hard}, NULL));
        ids[i] = hitgrid_reply_watch(reply);
        hitgrid_reply_free(reply);
    }
    double start = bench_nanoseconds();
    count_of(client, hitgrid_move(client, "watched", jiggle(places, WATCHED, 2 * round + hard),
                                  WATCHED, NULL));
    double time = bench_nanoseconds() - start;
    for (hitgrid_reply *events; hitgrid_next_events(client, 0, &events) == HITGRID_OK;)
        hitgrid_reply_free(events);
    for (size_t i = 0; i < count; i++)
        count_of(client, hitgrid_unwatch(client, ids[i], NULL));
    return time / WATCHED;
}

static double singles(hitgrid *client, const hitgrid_point *places, bool hard, size_t round)
{
    static hitgrid_motion motions[SINGLES];
    for (size_t i = 0; i < SINGLES; i++)
        motions[i] = (hitgrid_motion){.id = hitgrid_id_number((i * 7919 + round) % (FLEET / 10)),
                                      .position = places[i + 2 * round + hard]};
    size_t step = hard ? 1 : SINGLES;
    size_t moved = 0;
    double start = bench_nanoseconds();
    for (size_t i = 0; i < SINGLES; i += step)
        remote_check(client, hitgrid_move(client, "stored", motions + i, step, NULL));
    while (hitgrid_pending(client) > 0)
        moved += count_of(client, HITGRID_OK);
    if (moved != SINGLES)
        bench_fail("singles", "a move did not find its body");
    return (bench_nanoseconds() - start) / SINGLES;
}

/* The first go at round 0 does not count: that is when a subset is built. */
static void duel(hitgrid *client, const hitgrid_point *places, const char *name, trial *run,
                 double most)
{
    double times[2][BENCH_ROUNDS];
    for (size_t turn = 0; turn <= BENCH_ROUNDS; turn++) {
        for (size_t hard = 0; hard < 2; hard++)
            times[hard][turn > 0 ? turn - 1 : 0] = run(client, places, hard, turn);
    }
    bench_row(name, times[1], "easy", times[0], most > 0 ? 1 / most : 0, "");
}

static hitgrid_point *scatter(void)
{
    struct workload workload = {0};
    workload_scatter(&workload, FLEET + QUERIES, hitgrid_xy(0, 0), hitgrid_xy(SIDE, SIDE));
    return workload.points;
}

void proportion_run_singles(hitgrid *client, const char *name)
{
    hitgrid_point *places = scatter();
    load(client, "stored", HITGRID_KEEP_DISK, places, FLEET / 10, NULL);
    duel(client, places, name, singles, 3);
    remote_drop(client, "stored");
    free(places);
}

void proportion_run(hitgrid *client)
{
    const hitgrid_shape zone = {
        .type = HITGRID_CIRCLE, .points = &(hitgrid_point){0, 0}, .point_count = 1, .radius = 200};
    hitgrid_point *places = scatter();
    load(client, "fleet", HITGRID_KEEP_MEMORY, places, FLEET, NULL);
    duel(client, places, "rare-where", rare_where, 20);
    duel(client, places, "rare-mask", rare_mask, 20);
    duel(client, places, "corridor", corridor, 0);
    duel(client, places, "limit", limited, 0);
    remote_drop(client, "fleet");
    load(client, "watched", HITGRID_KEEP_MEMORY, places, WATCHED, NULL);
    load(client, "fences", HITGRID_KEEP_MEMORY, places + FLEET, ZONES, &zone);
    duel(client, places, "watches", watches, 5);
    remote_drop(client, "watched");
    remote_drop(client, "fences");
    free(places);
    proportion_run_singles(client, "singles");
    remote_settle(client);
}
