#include "net/connection.h"

#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "base/mem.h"

#define SLICE ((size_t)256 << 10) /* The most that is read, or framed, at a stretch. */
#define FIRST_READ ((size_t)4 << 10)
#define MOST_REFUSED 32
#define KEEPALIVE_SECONDS 60

/* The one way out. Each step waits for the one before: the socket, the request, then its sets. */
static void retire(struct connection *connection)
{
    if (connection->phase < PHASE_CLOSED || session_is_busy(&connection->session))
        return;
    if (connection->phase == PHASE_CLOSED) {
        connection->phase = PHASE_ENDING;
        if (!session_end(&connection->session))
            return;
    }
    session_free(&connection->session);
    scheduler_discard_buffer(&connection->all->engine->scheduler, &connection->input);
    scheduler_discard_buffer(&connection->all->engine->scheduler, &connection->output.gathered);
    mem_free(connection);
}

static void socket_closed(uv_handle_t *handle)
{
    struct connection *connection = CONTAINER_OF(handle, struct connection, socket);
    connection->phase = PHASE_CLOSED;
    retire(connection);
}

static void count_buffers(struct connection *connection)
{
    const struct output *output = &connection->output;
    uint64_t *total = &connection->all->engine->counters.buffer_bytes;
    *total -= connection->held;
    connection->held = connection->phase >= PHASE_CLOSING
                           ? 0
                           : connection->input.capacity + output->gathered.capacity +
                                 output->queued_bytes + session_bytes(&connection->session);
    *total += connection->held;
    connections_check_budget(connection->all);
}

void connection_close(struct connection *connection)
{
    struct connections *all = connection->all;
    if (connection->phase >= PHASE_CLOSING)
        return;
    connection->phase = PHASE_CLOSING;
    list_remove(&all->open, &connection->link);
    all->refused -= connection->refused;
    all->engine->counters.connections -= !connection->refused;
    count_buffers(connection);
    session_cancel(&connection->session);
    uv_close(&connection->socket.handle, socket_closed);
}

static void take_reply(struct connection *connection)
{
    if (connection->phase >= PHASE_CLOSING)
        return;
    output_add(&connection->output, session_reply(&connection->session));
    if (connection->session.broken && connection->phase == PHASE_SERVING)
        connection->phase = PHASE_REFUSING;
}

static size_t unread(const struct connection *connection)
{
    return connection->input.size - connection->consumed;
}

static void refuse(struct connection *connection, const struct error *error)
{
    const char *start =
        unread(connection) > 0 ? connection->input.data + connection->consumed : NULL;
    session_refuse(&connection->session, (struct text){start, unread(connection)}, error);
    take_reply(connection);
}

static void refuse_frame(struct connection *connection, enum frame_result result,
                         const struct frame_limits *limits)
{
    struct error error;
    if (result == FRAME_TOO_LONG)
        error_set(&error, STATUS_TOO_LARGE, "a message may have at most %zu bytes%s", limits->bytes,
                  session_is_authenticated(&connection->session) ? "" : " before auth");
    else if (result == FRAME_TOO_MANY)
        error_set(&error, STATUS_TOO_LARGE, "a message may have at most %zu values",
                  limits->values);
    else if (result == FRAME_TOO_DEEP)
        error_set(&error, STATUS_TOO_LARGE, "a message may be at most %zu levels deep",
                  limits->depth);
    else if (result == FRAME_PARTIAL)
        error_set(&error, STATUS_BAD_REQUEST, "the input ended in the middle of a message");
    else
        error_set(&error, STATUS_BAD_REQUEST, "these bytes are not a msgpack-RPC message");
    refuse(connection, &error);
}

/* False if there is nothing more to do for now. */
static bool serve_next(struct connection *connection, const struct frame_limits *limits)
{
    struct frame *frame = &connection->frame;
    const char *bytes = connection->input.data + connection->consumed;
    size_t scanned = (size_t)frame->size;
    size_t offered = unread(connection) < scanned + SLICE ? unread(connection) : scanned + SLICE;
    uint64_t begun = frame->values - frame->owed;
    enum frame_result result = frame_scan(frame, bytes, offered, limits);
    if (result == FRAME_COMPLETE) {
        connection->consumed += (size_t)frame->size;
        bool answered = session_answer(&connection->session, bytes, frame);
        frame_reset(frame);
        if (answered)
            take_reply(connection);
        return answered;
    }
    bool more = offered < unread(connection);
    if (result != FRAME_PARTIAL || (connection->input_ended && !more)) {
        refuse_frame(connection, result, limits);
        return false;
    }
    size_t work = (size_t)(frame->values - frame->owed - begun) + INLINE_BUDGET / 8;
    return session_charge(&connection->session, work) && more;
}

/* Unsent bytes at which requests stop being taken. A stranger cannot use up the budget. */
static size_t high_water(const struct connection *connection)
{
    return session_is_authenticated(&connection->session) ? (size_t)1 << 20 : FIRST_READ;
}

static void serve(struct connection *connection)
{
    const size_t *limit = connection->all->engine->limits.of;
    struct frame_limits limits = {0, limit[LIMIT_MESSAGE_DEPTH], limit[LIMIT_MESSAGE_VALUES]};
    while (connection->phase == PHASE_SERVING && unread(connection) > 0 &&
           !connection->output.failed) {
        if (output_unsent(&connection->output) >= high_water(connection)) {
            output_flush(&connection->output);
            if (output_unsent(&connection->output) >= high_water(connection))
                return;
        }
        limits.bytes = limit[LIMIT_MESSAGE_BYTES];
        if (!session_is_authenticated(&connection->session) &&
            limit[LIMIT_UNAUTHENTICATED_BYTES] < limits.bytes)
            limits.bytes = limit[LIMIT_UNAUTHENTICATED_BYTES];
        if (!serve_next(connection, &limits))
            return;
    }
}

static void offer_room(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    struct connection *connection = CONTAINER_OF(handle, struct connection, socket);
    struct buffer *input = &connection->input;
    (void)suggested;
    if (!session_is_busy(&connection->session)) {
        buffer_consume(input, connection->consumed);
        connection->consumed = 0;
        buffer_reserve(input, connection->read_size);
    }
    size_t spare = input->capacity - input->size;
    *room = (uv_buf_t){.base = spare ? input->data + input->size : NULL,
                       .len = spare < SLICE ? spare : SLICE};
}

static void received(uv_stream_t *stream, ssize_t count, const uv_buf_t *room)
{
    struct connection *connection = CONTAINER_OF(stream, struct connection, socket);
    if (count == UV_EOF) {
        connection->input_ended = true;
    } else if (count < 0) {
        connection_close(connection);
    } else if (connection->phase == PHASE_SERVING) {
        connection->input.size += (size_t)count;
        connection->idle_sweeps = 0;
        if ((size_t)count == room->len && connection->read_size < SLICE &&
            session_is_authenticated(&connection->session))
            connection->read_size *= 4;
    }
    connection_pump(connection);
}

static bool wants_input(const struct connection *connection)
{
    const struct buffer *input = &connection->input;
    if (connection->input_ended ||
        (session_is_busy(&connection->session) && input->size == input->capacity))
        return false;
    if (connection->phase != PHASE_SERVING)
        return true;
    return output_unsent(&connection->output) < high_water(connection) &&
           unread(connection) < connection->frame.size + 2 * SLICE;
}

static void shut_down(uv_shutdown_t *request, int status)
{
    if (status < 0)
        connection_close(CONTAINER_OF(request, struct connection, shutdown));
}

static int descriptor(const struct connection *connection)
{
    uv_os_fd_t fd = -1;
    uv_fileno(&connection->socket.handle, &fd);
    return fd;
}

bool connection_is_delivered(const struct connection *connection)
{
    int queued = 0;
    return ioctl(descriptor(connection), SIOCOUTQ, &queued) != 0 || queued == 0;
}

/* With nothing running and nothing unsent: closes the connection, if it is time to. */
static void wind_down(struct connection *connection)
{
    bool finishing = connection->phase == PHASE_FINISHING;
    if (connection->input_ended ||
        (finishing && (connection->refused || connection_is_delivered(connection)))) {
        connection_close(connection);
    } else if (finishing || connection->phase == PHASE_REFUSING) {
        connection->phase = PHASE_LINGERING;
        connection->idle_sweeps = 0;
        if (uv_shutdown(&connection->shutdown, &connection->socket.stream, shut_down))
            connection_close(connection);
    }
}

void connection_pump(struct connection *connection)
{
    if (connection->phase >= PHASE_CLOSING)
        return;
    connection->serving = true;
    if (!session_is_busy(&connection->session))
        serve(connection);
    connection->serving = false;
    output_flush(&connection->output);
    if (connection->output.failed)
        connection_close(connection);
    else if (!session_is_busy(&connection->session) && output_unsent(&connection->output) == 0)
        wind_down(connection);
    count_buffers(connection);
    if (connection->phase >= PHASE_CLOSING || connection->reading == wants_input(connection))
        return;
    connection->reading = !connection->reading;
    if (!connection->reading)
        uv_read_stop(&connection->socket.stream);
    else if (uv_read_start(&connection->socket.stream, offer_room, received))
        connection_close(connection);
}

static void session_resumed(struct session *session)
{
    struct connection *connection = CONTAINER_OF(session, struct connection, session);
    if (connection->phase >= PHASE_CLOSING) {
        retire(connection);
        return;
    }
    take_reply(connection);
    connection_pump(connection);
}

/* Another connection's write may be under way, so this must not serve requests. */
static void session_notified(struct session *session, struct buffer *message, bool last)
{
    struct connection *connection = CONTAINER_OF(session, struct connection, session);
    struct output *output = &connection->output;
    size_t limit = output->engine->limits.of[LIMIT_REPLY_BYTES];
    if (connection->phase > PHASE_FINISHING)
        return;
    if (!last && output_unsent(output) + message->size > limit)
        output_flush(output);
    if (!last && output_unsent(output) + message->size > limit) {
        struct error error;
        error_set(&error, STATUS_TOO_LARGE, "more than %zu bytes were unread", limit);
        session_cut_off(session, &error);
        return;
    }
    output_add(output, message);
    /* A write of its own is followed by a flush anyway. */
    if (last || !connection->serving)
        output_flush(output);
    if (last || output->failed)
        connection_close(connection);
    count_buffers(connection);
}

static void session_grew(struct session *session)
{
    count_buffers(CONTAINER_OF(session, struct connection, session));
}

static void output_progressed(struct output *output)
{
    connection_pump(CONTAINER_OF(output, struct connection, output));
}

static void refuse_connection(struct connection *connection)
{
    struct error error;
    error_set(&error, STATUS_TOO_LARGE, "the server is at its limit of %zu connections",
              connection->all->engine->limits.of[LIMIT_CONNECTIONS]);
    refuse(connection, &error);
    if (connection->all->refused > MOST_REFUSED)
        connection->phase = PHASE_FINISHING;
}

void connection_accept(struct connections *connections, uv_stream_t *listener)
{
    static const struct session_hooks hooks = {session_resumed, session_notified, session_grew};
    struct engine *engine = connections->engine;
    /* libuv accepts no one else until this connection has been taken. */
    struct connection *connection = mem_must_zeroed(1, sizeof *connection);
    if (!session_init(&connection->session, engine, &hooks))
        mem_exhausted();
    union socket *socket = &connection->socket;
    connection->all = connections;
    connection->accepted_at = uv_now(listener->loop);
    connection->read_size = FIRST_READ;
    connection->output = (struct output){&socket->stream, engine, .progressed = output_progressed};
    connection->refused = engine->counters.connections >= engine->limits.of[LIMIT_CONNECTIONS];
    frame_reset(&connection->frame);
    list_append(&connections->open, &connection->link);
    connections->refused += connection->refused;
    engine->counters.connections_refused += connection->refused;
    engine->counters.connections_accepted += !connection->refused;
    engine->counters.connections += !connection->refused;

    if (listener->type == UV_TCP) {
        uv_tcp_init(listener->loop, &socket->tcp);
        uv_tcp_nodelay(&socket->tcp, true);
        uv_tcp_keepalive(&socket->tcp, true, KEEPALIVE_SECONDS);
    } else {
        uv_pipe_init(listener->loop, &socket->pipe, false);
    }
    if (uv_accept(listener, &socket->stream))
        connection_close(connection);
    else if (connection->refused)
        refuse_connection(connection);
    connection_pump(connection);
}

/* libuv tells of a reset only while it reads. A notification has no reply to wait for. */
bool connection_is_abandoned(const struct connection *connection)
{
    if (connection->reading || !session_is_busy(&connection->session))
        return false;
    struct pollfd state = {.fd = descriptor(connection)};
    return poll(&state, 1, 0) > 0 && (state.revents & POLLERR || !connection->session.notification);
}

bool connection_trim(struct connection *connection)
{
    size_t before = connection->held;
    if (session_is_busy(&connection->session))
        return false;
    if (connection->phase != PHASE_SERVING || unread(connection) == 0) {
        scheduler_discard_buffer(&connection->all->engine->scheduler, &connection->input);
        connection->consumed = 0;
        connection->read_size = FIRST_READ;
    }
    if (connection->output.gathered.size == 0)
        buffer_free(&connection->output.gathered);
    session_trim(&connection->session);
    count_buffers(connection);
    return connection->held < before;
}

void connection_dismiss(struct connection *connection, const struct error *error)
{
    if (connection->phase > PHASE_FINISHING) {
        connection_close(connection);
    } else if (!session_is_busy(&connection->session) && output_unsent(&connection->output) == 0) {
        session_cancel(&connection->session);
        refuse(connection, error);
        connection_trim(connection);
        connection_pump(connection);
    } else {
        /* No reply, as that would say that its request had changed nothing. */
        session_dismiss(&connection->session, "connection", error);
    }
}
