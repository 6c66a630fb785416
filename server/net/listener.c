#include "net/listener.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/log.h"
#include "base/mem.h"
#include "base/thread.h"
#include "net/connection.h"

#define BACKLOG 4096

static void connected(uv_stream_t *socket, int status)
{
    struct listener *listener = CONTAINER_OF(socket, struct listener, socket);
    if (status < 0) {
        log_warning("cannot accept on %s: %s", listener->address, uv_strerror(status));
        return;
    }
    struct stream *stream = socket_stream_accept(socket, &listener->connections->engine->scheduler);
    if (stream)
        connection_accept(listener->connections, stream);
}

/* A server that was killed leaves its socket's file behind. Nothing else is ever removed. */
static void remove_stale_socket(const char *path, const struct address *address)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (probe < 0)
        return;
    if (connect(probe, (const struct sockaddr *)&address->storage, address->size) != 0 &&
        errno == ECONNREFUSED)
        unlink(path);
    close(probe);
}

static int bind_path(struct listener *listener, uv_loop_t *loop, const struct address *address)
{
    const char *path = ((const struct sockaddr_un *)&address->storage)->sun_path;
    uv_pipe_init(loop, &listener->socket.pipe, false);
    remove_stale_socket(path, address);
    int failure = uv_pipe_bind(&listener->socket.pipe, path);
    /* libuv reports a missing folder as a refusal. */
    if (failure == UV_EACCES && access(path, F_OK) != 0 && errno == ENOENT) {
        char folder[sizeof listener->address];
        const char *slash = strrchr(path, '/');
        snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
        failure = access(folder, F_OK) == 0 ? failure : UV_ENOENT;
    }
    return failure;
}

static int bind_port(struct listener *listener, uv_loop_t *loop, const struct address *address)
{
    uv_tcp_t *tcp = &listener->socket.tcp;
    bool six = address->storage.ss_family == AF_INET6;
    uv_tcp_init(loop, tcp);
    return uv_tcp_bind(tcp, (const struct sockaddr *)&address->storage, six ? UV_TCP_IPV6ONLY : 0);
}

static int take_descriptor(struct listener *listener, uv_loop_t *loop,
                           const struct address *address, int fd)
{
    if (address->storage.ss_family == AF_UNIX) {
        uv_pipe_init(loop, &listener->socket.pipe, false);
        return uv_pipe_open(&listener->socket.pipe, fd);
    }
    uv_tcp_init(loop, &listener->socket.tcp);
    return uv_tcp_open(&listener->socket.tcp, fd);
}

bool socket_address(int fd, struct address *address)
{
    *address = (struct address){.size = sizeof address->storage};
    return getsockname(fd, (struct sockaddr *)&address->storage, &address->size) == 0;
}

static void listener_closed(uv_handle_t *handle)
{
    mem_free(CONTAINER_OF(handle, struct listener, socket));
}

/* With an `fd` of -1, it makes the socket. */
static int open_one(struct list *listeners, uv_loop_t *loop, const struct address *address, int fd,
                    struct connections *connections)
{
    assert(on_loop_thread());
    struct listener *listener = mem_zeroed(1, sizeof *listener);
    if (!listener)
        return UV_ENOMEM;
    listener->connections = connections;
    int failure = fd >= 0 ? take_descriptor(listener, loop, address, fd)
                  : address->storage.ss_family == AF_UNIX ? bind_path(listener, loop, address)
                                                          : bind_port(listener, loop, address);
    if (!failure)
        failure = uv_listen(&listener->socket.stream, BACKLOG, connected);
    if (failure) {
        uv_close(&listener->socket.handle, listener_closed);
        return failure;
    }
    struct address bound;
    uv_fileno(&listener->socket.handle, &fd);
    address_spell(socket_address(fd, &bound) ? &bound : address, listener->address,
                  sizeof listener->address);
    list_append(listeners, &listener->link);
    return 0;
}

bool listeners_open(struct list *listeners, uv_loop_t *loop, const char *spelling,
                    struct connections *connections)
{
    struct addresses addresses;
    const char *problem = address_resolve(spelling, &addresses);
    size_t absent = 0;
    for (size_t i = 0; !problem && i < addresses.count; i++) {
        int failure = open_one(listeners, loop, &addresses.each[i], -1, connections);
        /* A name such as localhost may include a family that this machine lacks. */
        bool lacking = failure == UV_EADDRNOTAVAIL || failure == UV_EAFNOSUPPORT;
        if (failure && (!lacking || ++absent == addresses.count))
            problem = uv_strerror(failure);
    }
    if (problem)
        log_error("cannot listen on %s: %s", text_quote(text_of(spelling)).text, problem);
    return !problem;
}

bool listeners_adopt(struct list *listeners, uv_loop_t *loop, int fd,
                     struct connections *connections)
{
    struct address address;
    int failure = socket_address(fd, &address)
                      ? open_one(listeners, loop, &address, fd, connections)
                      : UV_ENOTSOCK;
    if (failure)
        log_error("cannot listen on the socket from systemd: %s; it must be a ListenStream",
                  uv_strerror(failure));
    return !failure;
}

void listeners_close(struct list *listeners)
{
    assert(on_loop_thread());
    for (struct link *link; (link = list_pop(listeners));)
        uv_close(&CONTAINER_OF(link, struct listener, link)->socket.handle, listener_closed);
}
