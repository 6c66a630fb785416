#include "net/metrics.h"

#include "base/log.h"

#ifdef WITH_MICROHTTPD

#include <microhttpd.h>
#include <unistd.h>

#include "engine/replica.h"
#include "methods/method_metrics.h"
#include "net/listener.h"

#define IDLE_SECONDS 5
#define STALE_MS 5000

struct metrics {
    struct engine *engine;
    struct MHD_Daemon *http;
    uv_poll_t poll;
    uv_timer_t timer;
    char address[128];
};

static unsigned compose(const struct engine *engine, const char *path, const char *method,
                        struct buffer *text)
{
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
        buffer_printf(text, "only GET and HEAD\n");
        return MHD_HTTP_METHOD_NOT_ALLOWED;
    }
    if (strcmp(path, "/metrics") == 0) {
        method_metrics_expose(engine, text);
        return MHD_HTTP_OK;
    }
    if (strcmp(path, "/healthz") != 0) {
        buffer_printf(text, "try /metrics or /healthz\n");
        return MHD_HTTP_NOT_FOUND;
    }
    /* A restart would mend no disk, and would stop the queries too. */
    const struct committer *committer = &engine->committer;
    bool shared = engine_is_shared(engine);
    uint64_t lag = shared ? replica_lag_ms(engine->replica) : 0;
    buffer_printf(text, "%s\n",
                  committer->stopping  ? "stopping"
                  : committer->failing ? "degraded: writes to the store fail"
                  : lag > STALE_MS     ? "degraded: behind the cluster"
                                       : "ok");
    if (shared)
        buffer_printf(text, "lag: %.3f s\n", (double)lag / 1000);
    return committer->stopping ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_OK;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state)
{
    (void)version, (void)upload, (void)upload_size, (void)state;
    struct buffer text = {0};
    unsigned status = compose(((struct metrics *)context)->engine, path, method, &text);
    struct MHD_Response *response =
        text.failure ? NULL
                     : MHD_create_response_from_buffer(text.size, text.data, MHD_RESPMEM_MUST_COPY);
    buffer_free(&text);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    enum MHD_Result queued = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

static void run(uv_timer_t *timer)
{
    struct metrics *metrics = CONTAINER_OF(timer, struct metrics, timer);
    MHD_UNSIGNED_LONG_LONG milliseconds;
    MHD_run(metrics->http);
    /* At its connection limit it takes up listening again only in the run after one has closed. */
    if (MHD_get_timeout(metrics->http, &milliseconds) != MHD_YES || milliseconds > 1000)
        milliseconds = 1000;
    uv_timer_start(timer, run, 1 + milliseconds, 0);
}

static void readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    run(&CONTAINER_OF(poll, struct metrics, poll)->timer);
}

/* Returns NULL, or what is wrong. */
static const char *listen_on(struct metrics *metrics, const char *spelling)
{
    struct addresses addresses;
    const char *problem = address_resolve(spelling, &addresses);
    struct address *address = &addresses.each[0];
    if (problem || address->storage.ss_family == AF_UNIX)
        return problem ? problem : "expected HOST:PORT";
    const int on = 1;
    int fd = socket(address->storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(fd, (const struct sockaddr *)&address->storage, address->size) == 0 &&
        listen(fd, SOMAXCONN) == 0 && socket_address(fd, address))
        metrics->http = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, metrics,
                                         MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT,
                                         METRICS_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
                                         IDLE_SECONDS, MHD_OPTION_END);
    problem = metrics->http ? NULL : strerror(errno);
    if (problem && fd >= 0)
        close(fd);
    address_spell(address, metrics->address, sizeof metrics->address);
    return problem;
}

struct metrics *metrics_open(struct engine *engine, const char *spelling)
{
    struct metrics *metrics = mem_must_zeroed(1, sizeof *metrics);
    const char *problem = listen_on(metrics, spelling);
    if (problem) {
        log_error("cannot serve metrics on %s: %s", text_quote(text_of(spelling)).text, problem);
        mem_free(metrics);
        return NULL;
    }
    metrics->engine = engine;
    engine->method_metrics = method_metrics_new();
    uv_loop_t *loop = engine->scheduler.loop;
    uv_timer_init(loop, &metrics->timer);
    uv_poll_init(loop, &metrics->poll,
                 MHD_get_daemon_info(metrics->http, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_poll_start(&metrics->poll, UV_READABLE, readable);
    uv_unref((uv_handle_t *)&metrics->timer);
    uv_unref((uv_handle_t *)&metrics->poll);
    run(&metrics->timer);
    return metrics;
}

const char *metrics_address(const struct metrics *metrics)
{
    return metrics->address;
}

static void timer_closed(uv_handle_t *timer)
{
    struct metrics *metrics = CONTAINER_OF(timer, struct metrics, timer);
    MHD_stop_daemon(metrics->http);
    mem_free(metrics->engine->method_metrics);
    mem_free(metrics);
}

static void poll_closed(uv_handle_t *poll)
{
    uv_close((uv_handle_t *)&CONTAINER_OF(poll, struct metrics, poll)->timer, timer_closed);
}

void metrics_close(struct metrics *metrics)
{
    if (!metrics)
        return;
    uv_timer_stop(&metrics->timer);
    uv_close((uv_handle_t *)&metrics->poll, poll_closed);
}

#else

struct metrics *metrics_open(struct engine *engine, const char *spelling)
{
    (void)engine, (void)spelling;
    log_error("--metrics needs a hitgridd that was built with libmicrohttpd");
    return NULL;
}

const char *metrics_address(const struct metrics *metrics)
{
    (void)metrics;
    return "";
}

void metrics_close(struct metrics *metrics)
{
    (void)metrics;
}

#endif
