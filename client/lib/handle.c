#include "handle.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "failover.h"
#include "proto/address.h"
#include "proto/version.h"

#define DEFAULT_TIMEOUT 30000
#define NO_DEADLINE INT64_MAX
#define NO_WAIT 0

hitgrid *hitgrid_new(void)
{
    hitgrid *client = calloc(1, sizeof *client);
    if (client) {
        client->fd = -1;
        client->timeout = DEFAULT_TIMEOUT;
        client->blocking = true;
    }
    return client;
}

static void forget_held(hitgrid *client)
{
    while (client->held.first)
        hitgrid_reply_free(queue_pop(&client->held));
    while (client->events.first)
        hitgrid_reply_free(queue_pop(&client->events));
    client->farewell[0] = '\0';
}

void hitgrid_free(hitgrid *client)
{
    if (!client)
        return;
    if (client->asked_for_job)
        handle_disconnect(client);
    if (client->fd >= 0)
        close(client->fd);
    forget_held(client);
    failover_forget(client);
    buffer_free(&client->output);
    buffer_free(&client->input);
    buffer_free(&client->forms);
    free(client);
}

void handle_forget_input(hitgrid *client)
{
    client->connecting = client->unscanned = false;
    client->send_failure = 0;
    client->consumed = 0;
    buffer_rewind(&client->input, 0);
    frame_reset(&client->frame);
}

void handle_disconnect(hitgrid *client)
{
    if (client->fd >= 0) {
        const struct linger reset = {.l_onoff = client->in_flight > 0};
        setsockopt(client->fd, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
        close(client->fd);
    }
    client->fd = -1;
    client->in_batch = false;
    client->sent = client->sealed = client->failover.answered = client->forms_done =
        client->in_flight = 0;
    client->last_answered = client->last_request;
    buffer_rewind(&client->output, 0);
    buffer_rewind(&client->forms, 0);
    handle_forget_input(client);
}

hitgrid_status handle_fail(hitgrid *client, hitgrid_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(client->message, sizeof client->message, format, arguments);
    va_end(arguments);
    return status;
}

static int64_t now_in_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t deadline_in(int milliseconds)
{
    if (milliseconds <= 0)
        return milliseconds == 0 ? NO_WAIT : NO_DEADLINE;
    return now_in_microseconds() + 1000 * (int64_t)milliseconds;
}

bool wait_for(int fd, short events, int64_t deadline)
{
    struct pollfd watched = {.fd = fd, .events = events};
    while (deadline != NO_WAIT) {
        int64_t left = deadline == NO_DEADLINE ? -1 : deadline - now_in_microseconds();
        if (deadline != NO_DEADLINE && left <= 0)
            break;
        int ready = poll(&watched, 1, left < 0 ? -1 : (int)((left + 999) / 1000));
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true;
    }
    return false;
}

/* Returns 0 or an errno. */
static int open_socket(hitgrid *client, const struct address *address, bool wait, int64_t deadline)
{
    const int on = 1;
    client->fd = socket(address->storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (client->fd < 0)
        return errno;
    if (address->storage.ss_family != AF_UNIX)
        setsockopt(client->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (connect(client->fd, (const struct sockaddr *)&address->storage, address->size) == 0)
        return 0;
    if (errno != EINPROGRESS)
        return errno;
    client->connecting = !wait;
    if (!wait)
        return 0;
    if (!wait_for(client->fd, POLLOUT, deadline))
        return ETIMEDOUT;
    int failure = 0;
    socklen_t size = sizeof failure;
    return getsockopt(client->fd, SOL_SOCKET, SO_ERROR, &failure, &size) == 0 ? failure : errno;
}

hitgrid_status hitgrid_connect(hitgrid *client, const char *address)
{
    if (!client)
        return HITGRID_MISUSE;
    address = address ? address : DEFAULT_ADDRESS;
    handle_disconnect(client);
    forget_held(client);
    failover_forget(client);
    if (strchr(address, ','))
        return failover_connect(client, address);
    struct addresses addresses;
    const char *problem = address_resolve(address, &addresses);
    int64_t deadline = deadline_in(client->timeout);
    int failure = 0;
    for (size_t i = 0; i < addresses.count; i++) {
        failure = open_socket(client, &addresses.each[i], client->blocking || addresses.count > 1,
                              deadline);
        if (!failure)
            return HITGRID_OK;
        handle_disconnect(client);
    }
    return handle_fail(client, failure == ETIMEDOUT ? HITGRID_TIMED_OUT : HITGRID_UNREACHABLE,
                       "cannot connect to %s: %s", address, problem ? problem : strerror(failure));
}

void hitgrid_set_timeout(hitgrid *client, int milliseconds)
{
    if (client)
        client->timeout = milliseconds;
}

void hitgrid_set_blocking(hitgrid *client, bool blocking)
{
    if (client)
        client->blocking = blocking;
}

const char *hitgrid_message(const hitgrid *client)
{
    return client ? client->message : "the handle is NULL";
}

uint32_t hitgrid_last_request(const hitgrid *client)
{
    return client ? client->last_request : 0;
}

size_t hitgrid_pending(const hitgrid *client)
{
    return client ? client->in_flight + client->held.count : 0;
}

bool hitgrid_ready(const hitgrid *client)
{
    return client && (client->held.first || client->events.first || client->unscanned);
}

int hitgrid_fd(const hitgrid *client)
{
    return client ? client->fd : -1;
}
