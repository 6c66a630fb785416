/* Many matches at 60 Hz, each on its own connection, while others keep loading and relaxing sets.
 */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "match.h"

#define MATCHES 50
#define TICKS 360 /* Of each match. */
#define TICK_NANOSECONDS (1e9 / 60)
#define LONE_TICKS 300

struct season {
    struct match matches[MATCHES];
    size_t count;
    double start;
    size_t sent, answered; /* Ticks of all matches. */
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

static double due_at(const struct season *season, size_t tick)
{
    return season->start + (double)tick * TICK_NANOSECONDS / (double)season->count;
}

static void read_ticks(struct season *season, size_t number)
{
    struct match *match = &season->matches[number];
    hitgrid_reply *reply;
    hitgrid_status status = HITGRID_OK;
    while (hitgrid_pending(match->client) > 0 &&
           (status = hitgrid_collect(match->client, 0, &reply)) == HITGRID_OK) {
        /* From when the tick was due, so that a late start counts too. */
        season->delays[season->answered++] =
            bench_nanoseconds() - due_at(season, season->count * match->answered + number);
        match_read_tick(match, reply);
        hitgrid_reply_free(reply);
    }
    remote_check(match->client, status == HITGRID_AGAIN ? HITGRID_OK : status);
}

static void play(struct season *season)
{
    const size_t count = season->count;
    size_t total = count * TICKS;
    struct pollfd sockets[MATCHES];
    for (size_t i = 0; i < count; i++)
        sockets[i] = (struct pollfd){hitgrid_fd(season->matches[i].client), POLLIN, 0};
    season->start = bench_nanoseconds();
    while (count > 0 && season->answered < total) {
        double wait = due_at(season, season->sent) - bench_nanoseconds();
        if (wait <= 0 && season->sent < total) {
            /* A match that is half a second behind ends the season. */
            if (match_send_tick(&season->matches[season->sent % count]))
                season->sent++;
            else
                total = season->sent;
            continue;
        }
        ppoll(sockets, count, &(struct timespec){0, wait > 0 ? (long)wait : 1000000}, NULL);
        for (size_t i = 0; i < count; i++) {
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

/* The median nanoseconds of a tick, with no other work on the server. */
static double time_alone(const char *address)
{
    struct match *match = bench_alloc(1, sizeof *match);
    double times[LONE_TICKS];
    match_open(match, address, MATCHES);
    for (size_t i = 0; i < LONE_TICKS; i++) {
        double start = bench_nanoseconds();
        match_send_tick(match);
        hitgrid_reply *reply = remote_collect(match->client);
        times[i] = bench_nanoseconds() - start;
        match_read_tick(match, reply);
        hitgrid_reply_free(reply);
    }
    hitgrid_free(match->client);
    free(match);
    bench_sort(times, LONE_TICKS);
    return times[LONE_TICKS / 2];
}

static void print_work(const struct season *season)
{
    uint64_t stops = 0;
    uint64_t hits = 0;
    uint64_t seen = 0;
    for (const struct match *match = season->matches; match < season->matches + season->count;
         match++) {
        stops += match->stops;
        hits += match->hits;
        seen += match->seen;
    }
    double ticks = (double)season->answered;
    printf(
        "    in a tick, slides meet %.0f obstacles, %.1f shots hit a player and %.0f players are "
        "seen\n",
        (double)stops / ticks, (double)hits / ticks, (double)seen / ticks);
}

/* Returns whether the target was met. */
static bool run_season(const char *address, struct background *background, size_t matches)
{
    struct season *season = bench_alloc(1, sizeof *season);
    pthread_t loader;
    season->count = matches;
    for (size_t i = 0; i < matches; i++)
        match_open(&season->matches[i], address, i);
    hitgrid *relaxer = start_relaxing(address);
    background->stop = false;
    background->loads = 0;
    if (pthread_create(&loader, NULL, keep_loading, background) != 0)
        bench_fail("matches", "cannot start a thread");
    double stolen = stolen_seconds();
    play(season);
    stolen = stolen_seconds() - stolen;
    hitgrid_reply *early;
    if (hitgrid_collect(relaxer, 0, &early) != HITGRID_AGAIN)
        bench_fail("matches", "relax did not last");
    hitgrid_free(relaxer);
    background->stop = true;
    pthread_join(loader, NULL);

    size_t count = season->answered;
    bench_sort(season->delays, count);
    double p99 = season->delays[count * 99 / 100];
    printf("  %zu matches: %zu ticks, beside relax and %zu loads\n", matches, count,
           background->loads);
    print_work(season);
    if (count < matches * TICKS)
        printf("    missed: the server fell %d ticks behind, and the run was cut short\n",
               MATCH_HISTORY);
    printf("    p50 %.2f ms, p99 %.2f ms, longest %.2f ms; p99 is %.2f of a tick (target 0.33)\n",
           season->delays[count / 2] / 1e6, p99 / 1e6, season->delays[count - 1] / 1e6,
           p99 / TICK_NANOSECONDS);
    printf("    meanwhile the host took %.2f s from this machine's cores\n", stolen);
    for (size_t i = 0; i < matches; i++) {
        remote_drop(season->matches[i].client, season->matches[i].set);
        hitgrid_free(season->matches[i].client);
    }
    free(season);
    return count == matches * TICKS && p99 < TICK_NANOSECONDS / 3;
}

/* The target is for all the matches. If they miss it, fewer are tried, to show how many fit. */
void matches_run(const char *program, const char *address, const char *data, bool is_tiled)
{
    struct background background = {.address = address};
    (*data ? workload_countries : workload_closest)(&background.load, data);
    hitgrid *host = remote_connect(address);
    if (is_tiled)
        match_load_tiled_map(program, address);
    else
        match_load_map(host);
    double alone = time_alone(address);
    printf("\n%s: one alone takes %.2f ms a tick; the loads are of the %s\n",
           is_tiled ? "matches-tiled" : "matches", alone / 1e6, *data ? "countries" : "arena");
    size_t matches = MATCHES;
    while (matches > 0 && !run_season(address, &background, matches))
        matches /= 2;
    match_drop_map(host);
    hitgrid_free(host);
    workload_free(&background.load);
}
