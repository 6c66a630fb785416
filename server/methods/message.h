/* The envelope of a msgpack-RPC message, and what can be told about one without decoding it. */
#ifndef METHODS_MESSAGE_H
#define METHODS_MESSAGE_H

#include "proto/value.h"

struct message {
    bool notification;
    uint64_t msgid;
    const msgpack_object *method, *params;
};

/* False if the tree is neither a request nor a notification. */
bool message_read(const msgpack_object *tree, struct message *message);

/* The msgid of something that starts like a request, else 0. */
uint64_t message_legible_msgid(struct text bytes);

/* The length of the longest parameter that is an array. 0 if the message is no request. */
size_t message_longest_list(struct text bytes);

/* False only if none of the messages in these bytes is, or holds, a put or move for the set. */
bool messages_may_restart_ttls(struct text bytes, struct text set);

/* The same for one framed message, of which it can be surer. */
bool message_may_restart_ttls(struct text bytes, struct text set);

#endif
