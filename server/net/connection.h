/* One client's connection: framing, back-pressure and closing. */
#ifndef NET_CONNECTION_H
#define NET_CONNECTION_H

#include "methods/session.h"
#include "net/connections.h"
#include "net/output.h"

enum phase {
    PHASE_SERVING,
    PHASE_FINISHING, /* The server is stopping. */
    PHASE_REFUSING,  /* An error that ends the connection is on its way out. */
    PHASE_LINGERING, /* Input is thrown away: closing on it would reset, and cut the last reply. */
    PHASE_CLOSING,
    PHASE_CLOSED, /* The socket is gone, and the session may still be busy. */
    PHASE_ENDING
};

struct connection {
    struct stream *stream;
    struct connections *all;
    struct link link;
    enum phase phase;
    bool reading, serving, input_ended, refused;
    unsigned idle_sweeps;
    uint64_t accepted_at;
    size_t held;         /* Its part of the buffers' budget. */
    struct buffer input; /* Never moves while the session is busy. */
    size_t consumed, read_size;
    struct frame frame;
    struct output output;

    struct session session;
};

/* Starts to serve a new client. Takes the stream. */
void connection_accept(struct connections *connections, struct stream *stream);

/* Does all that can be done now. Every event ends here. */
void connection_pump(struct connection *connection);

/* Cancels its request, and takes it off the list. It is freed later. */
void connection_close(struct connection *connection);

/* Tells the client why, if that can be done without waiting for it, and closes. */
void connection_dismiss(struct connection *connection, const struct error *error);

/* Frees the buffers that hold nothing. False if there were none. */
bool connection_trim(struct connection *connection);

/* Whether the client has all that was sent; whether it has gone while its request runs. */
bool connection_is_delivered(const struct connection *connection);
bool connection_is_abandoned(const struct connection *connection);

#endif
