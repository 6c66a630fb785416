/* All connections together: their shared budget for buffers, their time limits, and stopping. */
#ifndef NET_CONNECTIONS_H
#define NET_CONNECTIONS_H

#include "engine/engine.h"

struct connections {
    struct engine *engine;
    struct list open;
    struct list busy; /* Those that are in the middle of a request. */
    struct backlog backlog;
    size_t refused; /* Those past the limit that are still being told so. */
    uint64_t auth_ms;
    uv_check_t shedder;
};

void connections_init(struct connections *connections, struct engine *engine, uint64_t auth_ms);

/* If the buffers are past their limit, has the largest holders closed before the loop waits. */
void connections_check_budget(struct connections *connections);

/*
 * Call it about once a second. It closes the connections that linger, were reset or never sent
 * auth, and trims the buffers of idle ones.
 */
void connections_sweep(struct connections *connections);

/* After the tokens were reread: closes those whose token no longer grants what it did. */
void connections_recheck(struct connections *connections);

/* Each closes once its running request has been answered. Call it again until all have. */
void connections_finish(struct connections *connections);

/*
 * Closes each connection now, and cancels its request. A write that is under way is answered first,
 * unless it is part of a batch.
 */
void connections_abort(struct connections *connections);

/* After the loop has run out. */
void connections_close(struct connections *connections);

#endif
