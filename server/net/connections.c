#include "net/connections.h"

#include "base/log.h"
#include "base/thread.h"
#include "net/connection.h"

#define LINGER_SWEEPS 5
#define SMALL_HOLDING ((size_t)64 << 10)

/* A visit may close other connections too, so it works from a list that closing leaves alone. */
static void for_each(struct connections *connections, void (*visit)(struct connection *))
{
    assert(on_loop_thread());
    size_t count = connections->engine->counters.connections + connections->refused;
    struct connection **all = mem_must_resize(NULL, count, sizeof(struct connection *));
    size_t listed = 0;
    for (struct link *link = connections->open.first; link; link = link->next)
        all[listed++] = CONTAINER_OF(link, struct connection, link);
    for (size_t i = 0; i < listed; i++) {
        if (all[i]->phase < PHASE_CLOSING)
            visit(all[i]);
    }
    mem_free(all);
}

static double cleared_until(struct backlog *backlog, struct text set, double wanted)
{
    const struct connections *connections = CONTAINER_OF(backlog, struct connections, backlog);
    double until = wanted;
    for (struct link *link = connections->busy.first; link; link = link->next)
        until = lesser(until, connection_cleared_until(
                                  CONTAINER_OF(link, struct connection, busy_link), set, wanted));
    return until;
}

void connections_init(struct connections *connections, struct engine *engine, uint64_t auth_ms)
{
    *connections = (struct connections){engine, .auth_ms = auth_ms, .backlog = {cleared_until}};
    uv_check_init(engine->scheduler.loop, &connections->shedder);
}

static bool is_over_budget(const struct connections *connections)
{
    return connections->engine->counters.buffer_bytes > connections->engine->buffer_limit;
}

/* Closing one whose write is under way would free nothing. Those have a limit of their own. */
static struct connection *largest_holder(const struct connections *connections)
{
    struct connection *largest = NULL;
    for (struct link *link = connections->open.first; link; link = link->next) {
        struct connection *connection = CONTAINER_OF(link, struct connection, link);
        if (!session_is_writing(&connection->session) &&
            (!largest || connection->held > largest->held))
            largest = connection;
    }
    return largest;
}

static void recount(struct connection *connection)
{
    if (session_is_busy(&connection->session))
        buffer_meter_count(&connection->session.meter);
    connection_trim(connection);
}

static void shed(uv_check_t *shedder)
{
    struct connections *connections = CONTAINER_OF(shedder, struct connections, shedder);
    for_each(connections, recount);
    while (is_over_budget(connections)) {
        struct connection *largest = largest_holder(connections);
        if (!largest || (largest->held < SMALL_HOLDING && connections->engine->writing_bytes > 0))
            break;
        struct error error;
        error_set(&error, STATUS_NO_MEMORY,
                  "requests and replies are past the server's --max-buffers of %zu bytes, and this "
                  "connection held the most, %zu",
                  connections->engine->buffer_limit, largest->held);
        log_warning("closing a connection: %s", error.message);
        connections->engine->counters.connections_shed++;
        connection_dismiss(largest, &error);
    }
    uv_check_stop(shedder);
}

void connections_check_budget(struct connections *connections)
{
    assert(on_loop_thread());
    if (connections->engine->buffers.bytes > connections->engine->buffer_limit)
        uv_check_start(&connections->shedder, shed);
}

static void sweep(struct connection *connection)
{
    uint64_t age = uv_now(connection->all->engine->scheduler.loop) - connection->accepted_at;
    bool overdue =
        !session_is_authenticated(&connection->session) && age >= connection->all->auth_ms;
    connection->idle_sweeps++;
    if ((connection->phase == PHASE_LINGERING && connection->idle_sweeps > LINGER_SWEEPS) ||
        connection_is_abandoned(connection)) {
        connection_close(connection);
    } else if (overdue && !session_is_writing(&connection->session)) {
        struct error error;
        error_set(&error, STATUS_DENIED, "no token was accepted within %zu seconds",
                  (size_t)(connection->all->auth_ms / 1000));
        connection_dismiss(connection, &error);
    } else if (connection->idle_sweeps >= 2) {
        connection_trim(connection);
    }
}

static void finish(struct connection *connection)
{
    if (connection->phase < PHASE_LINGERING)
        connection->phase = PHASE_FINISHING;
    else if (connection_is_delivered(connection))
        connection_close(connection);
    connection_pump(connection);
}

static void recheck(struct connection *connection)
{
    struct error error;
    if (session_keeps_grant(&connection->session))
        return;
    error_set(&error, STATUS_DENIED, "this connection's token has been withdrawn");
    if (session_is_writing(&connection->session)) {
        session_revoke(&connection->session);
        finish(connection);
    } else {
        connection_dismiss(connection, &error);
    }
}

static void abort_unless_writing(struct connection *connection)
{
    if (!session_is_writing(&connection->session) || session_is_in_batch(&connection->session))
        connection_close(connection);
}

void connections_sweep(struct connections *connections)
{
    for_each(connections, sweep);
}

void connections_recheck(struct connections *connections)
{
    for_each(connections, recheck);
}

void connections_finish(struct connections *connections)
{
    for_each(connections, finish);
}

void connections_abort(struct connections *connections)
{
    for_each(connections, abort_unless_writing);
}

void connections_close(struct connections *connections)
{
    uv_close((uv_handle_t *)&connections->shedder, NULL);
}
