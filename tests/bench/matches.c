/* Many matches at 60 Hz, each on its own connection, while others keep loading and relaxing sets.
 */
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"
#include "tests/support/random.h"

#define MATCHES 50
#define BODIES 200
#define SIDE 450
#define SHOTS 20
#define TICKS 360 /* Of each match. */
#define TICK_NANOSECONDS (1e9 / 60)

struct match {
    hitgrid *client;
    char set[16];
    hitgrid_motion motions[BODIES];
    size_t answered;
};

struct season {
    struct match matches[MATCHES];
    struct random random;
    double start;
    size_t sent, answered; /* Ticks of all matches. */
    uint64_t hits;
    double delays[MATCHES * TICKS];
};

struct background {
    const char *address;
    struct workload load;
    atomic_bool stop;
    size_t loads;
};

/* It shares a core with the matches' clients, so it runs only when they do not. */
static void *keep_loading(void *argument)
{
    struct background *background = argument;
    pthread_setschedparam(pthread_self(), SCHED_IDLE, &(struct sched_param){0});
    hitgrid *client = remote_connect(background->address);
    for (; !background->stop; background->loads++)
        remote_load(client, "load", &background->load);
    hitgrid_free(client);
    return NULL;
}

/* It runs until its connection is reset. */
static hitgrid *start_relaxing(const char *address)
{
    struct workload sites = {0};
    hitgrid *client = remote_connect(address);
    workload_sites(&sites, NULL);
    remote_load(client, "sites", &sites);
    workload_free(&sites);
    remote_check(client,
                 hitgrid_relax(client, "sites", "sites",
                               &(hitgrid_coverage_options){.iterations = 10000}, NULL, NULL));
    remote_check(client, hitgrid_flush(client));
    return client;
}

static void open_match(struct match *match, const char *address, size_t number)
{
    struct workload arena;
    workload_arena(&arena, BODIES, SIDE, BENCH_SEED + number);
    snprintf(match->set, sizeof match->set, "match %zu", number);
    match->client = remote_connect(address);
    remote_load(match->client, match->set, &arena);
    for (size_t i = 0; i < BODIES; i++)
        match->motions[i] =
            (hitgrid_motion){hitgrid_id_number(i), arena.things[i].centre, 0, false};
    workload_free(&arena);
}

static double due_at(const struct season *season, size_t tick)
{
    return season->start + (double)tick * TICK_NANOSECONDS / MATCHES;
}

static void send_tick(struct match *match, struct random *random)
{
    hitgrid *client = match->client;
    for (size_t i = 0; i < BODIES; i++) {
        hitgrid_motion *motion = &match->motions[i];
        motion->position.x += random_between(random, -1.4, 1.4);
        motion->position.y += random_between(random, -1.4, 1.4);
        motion->angle += random_between(random, -0.2, 0.2);
    }
    hitgrid_batch_begin(client);
    hitgrid_move(client, match->set, match->motions, BODIES, NULL);
    for (size_t i = 0; i < SHOTS; i++) {
        const hitgrid_motion *shooter = &match->motions[random_below(random, BODIES)];
        const hitgrid_query_options others = {.exclude = &shooter->id, .exclude_count = 1};
        hitgrid_point from = shooter->position;
        hitgrid_point to = {from.x + 200 * cos(shooter->angle), from.y + 200 * sin(shooter->angle)};
        hitgrid_within(client, match->set, from, 50, &others, NULL);
        hitgrid_raycast(client, match->set, from, to, &others, NULL);
    }
    remote_check(client, hitgrid_batch_end(client, NULL));
    hitgrid_flush(client);
}

static void read_ticks(struct season *season, size_t number)
{
    struct match *match = &season->matches[number];
    hitgrid_reply *reply;
    hitgrid_status status = HITGRID_OK;
    while (hitgrid_pending(match->client) > 0 &&
           (status = hitgrid_collect(match->client, 0, &reply)) == HITGRID_OK) {
        if (hitgrid_reply_count(hitgrid_reply_item(reply, 0)) != BODIES)
            bench_fail("matches", "not every body moved");
        for (size_t i = 1; i <= 2 * (size_t)SHOTS; i++) {
            const hitgrid_reply *item = hitgrid_reply_item(reply, i);
            if (hitgrid_reply_status(item) != HITGRID_OK)
                bench_fail("matches", hitgrid_reply_message(item));
            for (size_t k = 0; hitgrid_reply_hit(item, 0, k); k++)
                season->hits++;
        }
        hitgrid_reply_free(reply);
        /* From when the tick was due, so that a late start counts too. */
        season->delays[season->answered++] =
            bench_nanoseconds() - due_at(season, MATCHES * match->answered++ + number);
    }
    remote_check(match->client, status == HITGRID_AGAIN ? HITGRID_OK : status);
}

static void play(struct season *season)
{
    const size_t total = (size_t)MATCHES * TICKS;
    struct pollfd sockets[MATCHES];
    for (size_t i = 0; i < MATCHES; i++)
        sockets[i] = (struct pollfd){hitgrid_fd(season->matches[i].client), POLLIN, 0};
    season->start = bench_nanoseconds();
    while (season->answered < total) {
        double wait = due_at(season, season->sent) - bench_nanoseconds();
        if (wait <= 0 && season->sent < total) {
            send_tick(&season->matches[season->sent++ % MATCHES], &season->random);
            continue;
        }
        ppoll(sockets, MATCHES, &(struct timespec){0, wait > 0 ? (long)wait : 1000000}, NULL);
        for (size_t i = 0; i < MATCHES; i++) {
            if (sockets[i].revents)
                read_ticks(season, i);
        }
    }
}

/* Since the boot: how long the cores of a virtual machine were kept waiting by its host. */
static double stolen_seconds(void)
{
    char line[256] = "";
    FILE *file = fopen("/proc/stat", "r");
    char *at = file && fgets(line, sizeof line, file) ? line + sizeof "cpu" : line;
    double ticks = 0;
    for (int column = 0; column < 8; column++)
        ticks = strtod(at, &at);
    if (file)
        fclose(file);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

void matches_run(const char *address, const char *data)
{
    struct season *season = bench_alloc(1, sizeof *season);
    struct background background = {.address = address};
    pthread_t loader;
    (*data ? workload_countries : workload_closest)(&background.load, data);
    for (size_t i = 0; i < MATCHES; i++)
        open_match(&season->matches[i], address, i);
    hitgrid *relaxer = start_relaxing(address);
    if (pthread_create(&loader, NULL, keep_loading, &background) != 0)
        bench_fail("matches", "cannot start a thread");
    double stolen = stolen_seconds();
    play(season);
    stolen = stolen_seconds() - stolen;
    hitgrid_reply *early;
    if (hitgrid_collect(relaxer, 0, &early) != HITGRID_AGAIN)
        bench_fail("matches", "relax did not last");
    hitgrid_free(relaxer);
    background.stop = true;
    pthread_join(loader, NULL);

    size_t count = season->answered;
    bench_sort(season->delays, count);
    printf("\nmatches: %zu ticks with %.0f hits each, beside relax and %zu loads of the %s\n",
           count, (double)season->hits / (double)count, background.loads,
           *data ? "countries" : "arena");
    printf("  p50 %.2f ms, p99 %.2f ms, longest %.2f ms; p99 is %.2f of a tick (target 0.33)\n",
           season->delays[count / 2] / 1e6, season->delays[count * 99 / 100] / 1e6,
           season->delays[count - 1] / 1e6, season->delays[count * 99 / 100] / TICK_NANOSECONDS);
    printf("  meanwhile the host took %.2f s from this machine's cores\n", stolen);
    for (size_t i = 0; i < MATCHES; i++)
        hitgrid_free(season->matches[i].client);
    workload_free(&background.load);
    free(season);
}
