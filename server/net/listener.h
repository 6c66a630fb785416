/* Listening sockets. Loop only. */
#ifndef NET_LISTENER_H
#define NET_LISTENER_H

#include "net/connection.h"

struct listener {
    union socket socket;
    struct connections *connections;
    struct link link;
    char address[128]; /* As a client would spell it, with the real port. */
};

/* Adds a listener for each address that the spelling stands for. Logs why if it cannot. */
bool listeners_open(struct list *listeners, uv_loop_t *loop, const char *spelling,
                    struct connections *connections);

/* Also removes the files of Unix sockets. */
void listeners_close(struct list *listeners);

#endif
