/* One client's socket: framing, back-pressure and closing. Loop only. */
#ifndef NET_CONNECTION_H
#define NET_CONNECTION_H

#include "engine/engine.h"

union socket {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
};

struct connections {
    struct engine *engine;
    struct list open;
    size_t refused; /* Those past the limit that are still being told so. */
};

/* Takes the connection that waits on the listener. */
void connections_accept(struct connections *connections, uv_stream_t *listener);

/* About once a second: closes those that linger or were reset, and trims idle ones' buffers. */
void connections_sweep(struct connections *connections);

/* Each closes once its running request has been answered. Call it again until all have. */
void connections_finish(struct connections *connections);

/* Each closes now, and its request is cancelled. */
void connections_abort(struct connections *connections);

#endif
