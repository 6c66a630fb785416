/* The inside of a handle. */
#ifndef LIB_HANDLE_H
#define LIB_HANDLE_H

#include "proto/frame.h"
#include "proto/pack.h"
#include "reply.h"
#include "stream.h"

struct reply_queue {
    hitgrid_reply *first, *last;
    size_t count;
};

/* How the layers below failover.c call up into it. */
struct failover_hooks {
    /* Before a request: replaces a connection that is gone. If it cannot, the message says why. */
    void (*prepare)(hitgrid *client, const char *method);
    /* The oldest request in flight has its reply. */
    void (*answered)(hitgrid *client);
    /* If all that is in flight may be sent again, connects to the next server and queues it. */
    bool (*retry)(hitgrid *client);
};

/* All zero unless the handle was given a list of servers. */
struct failover {
    const struct failover_hooks *hooks;
    char *servers; /* With commas between. */
    char *token;
    size_t count, current;
    size_t tries;    /* Since the last reply. */
    size_t answered; /* An offset in the output. What follows is kept, to be sent again. */
    bool watching, watches_lost;
};

struct hitgrid {
    struct stream stream;
    int timeout;
    bool blocking;
    bool connecting;  /* Nothing has been sent yet, and the connection may still fail. */
    int send_failure; /* An errno. Replies that came before it can still be read. */

    struct buffer output;
    size_t sent, sealed; /* Offsets: what is gone, and what is whole requests. */
    struct buffer input;
    size_t consumed;
    struct frame frame;
    bool unscanned; /* The input may hold a whole message. */

    /* For each request in flight, its enum form; for a batch, then its calls' and FORM_END. */
    struct buffer forms;
    size_t forms_done;
    uint32_t last_request, last_answered;
    size_t in_flight;

    /* What arrived while a call waited for something else. */
    struct reply_queue held, events;
    char farewell[256]; /* Why the server is about to close the connection, if it has said. */

    bool in_batch;
    size_t batch_count, batch_header;
    size_t call_start;
    const char *misuse; /* Why the request being written cannot be sent. */

    char message[1024];
    bool asked_for_job; /* A plain close would leave that running. */
    struct failover failover;
};

/* Both set the message and return the status. The second also closes the connection. */
__attribute__((format(printf, 3, 4))) hitgrid_status
handle_fail(hitgrid *client, hitgrid_status status, const char *format, ...);
#define handle_break(client, ...) (handle_disconnect(client), handle_fail(client, __VA_ARGS__))

/* Forgets the requests in flight. With any, it resets, so that the server abandons them too. */
void handle_disconnect(hitgrid *client);

/* Also forgets the replies and events that were not taken, and the list of servers. */
void handle_reset(hitgrid *client);

/* Resets the handle, and connects it to one server. */
hitgrid_status handle_connect(hitgrid *client, const char *address);

/* Keeps a token for the next server, if there is a list of them. False if out of memory. */
bool handle_keep_token(hitgrid *client, const char *token);

/* For a new socket. */
void handle_forget_input(hitgrid *client);

static inline void queue_push(struct reply_queue *queue, hitgrid_reply *reply)
{
    *(queue->first ? &queue->last->next : &queue->first) = reply;
    queue->last = reply;
    queue->count++;
}

/* NULL if it is empty. */
static inline hitgrid_reply *queue_pop(struct reply_queue *queue)
{
    hitgrid_reply *reply = queue->first;
    if (reply) {
        queue->first = reply->next;
        queue->count--;
    }
    return reply;
}

/* The server uses 0 when it could not read a request's number. */
static inline uint32_t request_after(uint32_t request)
{
    return request == UINT32_MAX ? 1 : request + 1;
}

#endif
