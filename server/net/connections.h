/* All clients' sockets together: their shared budget, their time limits, and stopping.
 */
#ifndef NET_CONNECTIONS_H
#define NET_CONNECTIONS_H

#include "engine/engine.h"

struct connections {
    struct engine *engine;
    struct list open;
    size_t refused; /* Those past the limit that are still being told so. */
    uint64_t auth_ms;
    uv_check_t shedder;
};

void connections_init(struct connections *connections, struct engine *engine, uint64_t auth_ms);

/* If the buffers are past their limit, the largest holders are closed before the loop next waits.
 */
void connections_check_budget(struct connections *connections);

/* About once a second: closes those that linger, were reset or never sent auth, and trims buffers.
 */
void connections_sweep(struct connections *connections);

/* After the tokens were reread: closes those whose token no longer grants what it did. */
void connections_recheck(struct connections *connections);

/* Each closes once its running request has been answered. Call it again until all have. */
void connections_finish(struct connections *connections);

/* Each closes now, and its request is cancelled; but a lone write that is under way is answered
 * first.
 */
void connections_abort(struct connections *connections);

/* After the loop has run out. */
void connections_close(struct connections *connections);

#endif
