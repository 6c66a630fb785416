/* A whole server in this process, but for its sockets, with one session. */
#ifndef SUPPORT_RIG_H
#define SUPPORT_RIG_H

#include "methods/session.h"
#include "tests/support/daemon.h"

struct rig {
    struct scratch data;
    uv_loop_t loop;
    struct engine engine;
    struct session session;
    struct buffer reply;
};

/* These abort on failure. */
void rig_start(struct rig *rig, const struct limits *limits);
void rig_stop(struct rig *rig);

/* Starts again from what is on the disk. */
void rig_restart(struct rig *rig);

/* Ends the session, with its watches and sets, and begins another. */
void rig_reconnect(struct rig *rig);

/* Answers the first message, into rig->reply. Returns its length, or 0 if there is none. */
size_t rig_send(struct rig *rig, struct text bytes);

/* `call` is a method and its parameters in JSON, with ' for ": `'drop', ['s']`. */
enum status rig_ask(struct rig *rig, const char *call);

#endif
