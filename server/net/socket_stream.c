#include "net/socket_stream.h"

#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "base/mem.h"

#define KEEPALIVE_SECONDS 60

struct socket_stream {
    struct stream stream;
    union socket socket;
    struct scheduler *scheduler;
    uv_shutdown_t shutdown;
};

/* Bytes that the socket would not take at once. */
struct queued_write {
    uv_write_t request;
    struct buffer bytes;
};

static struct socket_stream *socket_of(const struct stream *stream)
{
    return CONTAINER_OF(stream, struct socket_stream, stream);
}

static struct stream *stream_of(void *handle)
{
    return &CONTAINER_OF(handle, struct socket_stream, socket)->stream;
}

static void offer_room(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    (void)suggested;
    room->base = stream_of(handle)->events->offer_room(stream_of(handle), &room->len);
}

static void received(uv_stream_t *handle, ssize_t count, const uv_buf_t *room)
{
    struct stream *stream = stream_of(handle);
    if (count == UV_EOF)
        stream->events->input_ended(stream);
    else if (count < 0)
        stream->events->broke(stream);
    else
        stream->events->received(stream, (size_t)count, (size_t)count == room->len);
}

static bool set_reading(struct stream *stream, bool reading)
{
    uv_stream_t *handle = &socket_of(stream)->socket.stream;
    return (reading ? uv_read_start(handle, offer_room, received) : uv_read_stop(handle)) == 0;
}

static void write_ended(uv_write_t *request, int status)
{
    struct queued_write *queued = CONTAINER_OF(request, struct queued_write, request);
    struct stream *stream = stream_of(request->handle);
    stream->held_bytes -= queued->bytes.capacity;
    scheduler_discard_buffer(socket_of(stream)->scheduler, &queued->bytes);
    mem_free(queued);
    stream->events->sent(stream, status >= 0);
}

static bool queue_rest(struct stream *stream, struct buffer *bytes, size_t sent)
{
    struct queued_write *queued = mem_alloc(sizeof *queued);
    uv_buf_t rest = {.base = bytes->data + sent, .len = bytes->size - sent};
    if (!queued ||
        uv_write(&queued->request, &socket_of(stream)->socket.stream, &rest, 1, write_ended)) {
        mem_free(queued);
        return false;
    }
    queued->bytes = *bytes;
    stream->held_bytes += bytes->capacity;
    *bytes = (struct buffer){.limit = bytes->limit};
    return true;
}

static bool send_bytes(struct stream *stream, struct buffer *bytes)
{
    uv_buf_t all = {.base = bytes->data, .len = bytes->size};
    int sent = uv_try_write(&socket_of(stream)->socket.stream, &all, 1);
    if (sent < 0)
        return sent == UV_EAGAIN && queue_rest(stream, bytes, 0);
    return (size_t)sent == bytes->size || queue_rest(stream, bytes, (size_t)sent);
}

static size_t unsent(const struct stream *stream)
{
    return socket_of(stream)->socket.stream.write_queue_size;
}

static void shutdown_ended(uv_shutdown_t *request, int status)
{
    if (status < 0)
        stream_of(request->handle)->events->broke(stream_of(request->handle));
}

static bool shut_down(struct stream *stream)
{
    struct socket_stream *own = socket_of(stream);
    return uv_shutdown(&own->shutdown, &own->socket.stream, shutdown_ended) == 0;
}

static int descriptor(const struct stream *stream)
{
    uv_os_fd_t fd = -1;
    uv_fileno(&socket_of(stream)->socket.handle, &fd);
    return fd;
}

static size_t unread(const struct stream *stream)
{
    int queued = 0;
    return ioctl(descriptor(stream), SIOCINQ, &queued) == 0 ? (size_t)queued : 0;
}

static bool is_delivered(const struct stream *stream)
{
    int queued = 0;
    return ioctl(descriptor(stream), SIOCOUTQ, &queued) != 0 || queued == 0;
}

static bool has_hung_up(const struct stream *stream, bool *reset)
{
    struct pollfd state = {.fd = descriptor(stream)};
    bool hung_up = poll(&state, 1, 0) > 0;
    *reset = state.revents & POLLERR;
    return hung_up;
}

static void closed(uv_handle_t *handle)
{
    struct stream *stream = stream_of(handle);
    if (stream->events)
        stream->events->closed(stream);
    mem_free(socket_of(stream));
}

static void close_stream(struct stream *stream)
{
    uv_close(&socket_of(stream)->socket.handle, closed);
}

struct stream *socket_stream_accept(uv_stream_t *listener, struct scheduler *scheduler)
{
    static const struct stream_kind kind = {.set_reading = set_reading,
                                            .send = send_bytes,
                                            .unsent = unsent,
                                            .unread = unread,
                                            .shut_down = shut_down,
                                            .is_delivered = is_delivered,
                                            .has_hung_up = has_hung_up,
                                            .close = close_stream};
    struct socket_stream *own = mem_must_zeroed(1, sizeof *own);
    own->stream.kind = &kind;
    own->scheduler = scheduler;
    if (listener->type == UV_TCP) {
        uv_tcp_init(listener->loop, &own->socket.tcp);
        uv_tcp_nodelay(&own->socket.tcp, true);
        uv_tcp_keepalive(&own->socket.tcp, true, KEEPALIVE_SECONDS);
    } else {
        uv_pipe_init(listener->loop, &own->socket.pipe, false);
    }
    if (uv_accept(listener, &own->socket.stream) == 0)
        return &own->stream;
    close_stream(&own->stream);
    return NULL;
}
