/* hitgridd: wires the loop, the engine and the sockets together, and stops them in order. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/mem.h"
#include "net/listener.h"
#include "options.h"

#define SWEEP_MS 1000
#define GRACE_MS 3000 /* How long a stop waits for running requests and slow readers. */
#define GRACE_CHECK_MS 5
#define SPARE_FILES 96
#define EXIT_USAGE 2

struct daemon {
    uv_loop_t loop;
    struct engine engine;
    struct connections connections;
    struct list listeners;
    uv_signal_t signals[2];
    uv_timer_t timer;
    uint64_t grace_ends;
};

/* libuv drops clients silently once descriptors run out, so the limit must come first. */
static void fit_connections_to_files(struct limits *limits)
{
    size_t *connections = &limits->of[LIMIT_CONNECTIONS];
    rlim_t wanted = *connections + SPARE_FILES;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= wanted)
        return;
    rlim_t before = files.rlim_cur;
    files.rlim_cur = files.rlim_max < wanted ? files.rlim_max : wanted;
    rlim_t granted = setrlimit(RLIMIT_NOFILE, &files) == 0 ? files.rlim_cur : before;
    if (granted < wanted) {
        *connections = granted > SPARE_FILES ? (size_t)granted - SPARE_FILES : 1;
        log_warning("the limit of %zu open files allows only %zu connections", (size_t)granted,
                    *connections);
    }
}

static void sweep(uv_timer_t *timer)
{
    connections_sweep(&CONTAINER_OF(timer, struct daemon, timer)->connections);
}

static void check_grace(uv_timer_t *timer)
{
    struct daemon *daemon = CONTAINER_OF(timer, struct daemon, timer);
    if (uv_now(timer->loop) < daemon->grace_ends)
        connections_finish(&daemon->connections);
    else
        connections_abort(&daemon->connections);
}

static void stop(uv_signal_t *signal, int number)
{
    struct daemon *daemon = signal->data;
    bool again = daemon->listeners.first == NULL;
    log_info("stopping on %s", number == SIGTERM ? "SIGTERM" : "SIGINT");
    listeners_close(&daemon->listeners);
    engine_stop(&daemon->engine);
    connections_finish(&daemon->connections);
    daemon->grace_ends = uv_now(&daemon->loop) + (again ? 0 : GRACE_MS);
    uv_timer_start(&daemon->timer, check_grace, GRACE_CHECK_MS, GRACE_CHECK_MS);
}

/* Neither signals nor the timer keep the loop running: it ends with the last connection. */
static void watch_signals_and_time(struct daemon *daemon)
{
    const int numbers[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < 2; i++) {
        uv_signal_init(&daemon->loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], stop, numbers[i]);
        uv_unref((uv_handle_t *)&daemon->signals[i]);
    }
    uv_timer_init(&daemon->loop, &daemon->timer);
    uv_timer_start(&daemon->timer, sweep, SWEEP_MS, SWEEP_MS);
    uv_unref((uv_handle_t *)&daemon->timer);
}

static bool start(struct daemon *daemon, const struct options *options)
{
    watch_signals_and_time(daemon);
    if (!engine_start(&daemon->engine, &daemon->loop, &options->limits, options->threads)) {
        log_error("cannot start %u workers", options->threads);
        return false;
    }
    daemon->connections.engine = &daemon->engine;
    for (size_t i = 0; i < options->listen_count; i++) {
        if (!listeners_open(&daemon->listeners, &daemon->loop, options->listen[i],
                            &daemon->connections))
            return false;
    }
    log_info("sets are held in memory only, and are gone when the server stops");
    for (const struct link *link = daemon->listeners.first; link; link = link->next)
        printf("hitgridd listening on %s\n", CONTAINER_OF(link, struct listener, link)->address);
    fflush(stdout);
    return true;
}

static void close_all(struct daemon *daemon)
{
    listeners_close(&daemon->listeners);
    engine_close(&daemon->engine);
    uv_close((uv_handle_t *)&daemon->signals[0], NULL);
    uv_close((uv_handle_t *)&daemon->signals[1], NULL);
    uv_close((uv_handle_t *)&daemon->timer, NULL);
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    uv_loop_close(&daemon->loop);
}

int main(int argc, char **argv)
{
    struct options options;
    enum options_result parsed = options_parse(&options, argc, argv);
    if (parsed == OPTIONS_WRONG)
        fputs("Try 'hitgridd --help'.\n", stderr);
    if (parsed != OPTIONS_RUN)
        return parsed == OPTIONS_WRONG ? EXIT_USAGE : EXIT_SUCCESS;

    struct daemon daemon = {0};
    uint64_t seed = 0;
    int failure = uv_random(NULL, NULL, &seed, sizeof seed, 0, NULL);
    if (!failure)
        failure = uv_loop_init(&daemon.loop);
    if (failure) {
        log_error("cannot start: %s", uv_strerror(failure));
        return EXIT_FAILURE;
    }
    hash_set_seed(seed);
    mem_tune();
    signal(SIGPIPE, SIG_IGN);
    fit_connections_to_files(&options.limits);

    bool started = start(&daemon, &options);
    if (started)
        uv_run(&daemon.loop, UV_RUN_DEFAULT);
    close_all(&daemon);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}
