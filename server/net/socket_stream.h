/* A stream over a TCP or Unix socket. */
#ifndef NET_SOCKET_STREAM_H
#define NET_SOCKET_STREAM_H

#include "net/stream.h"
#include "sched/scheduler.h"

union socket {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
};

/*
 * Takes the connection that waits on a listener. NULL if it is gone again. Exits if memory runs
 * out, as libuv accepts no one else until this one has been taken.
 */
struct stream *socket_stream_accept(uv_stream_t *listener, struct scheduler *scheduler);

#endif
