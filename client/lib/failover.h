/* Going on at another server. All this does nothing unless the handle was given a list of them. */
#ifndef LIB_FAILOVER_H
#define LIB_FAILOVER_H

#include "handle.h"

/* To the first of the list that answers. */
hitgrid_status failover_connect(hitgrid *client, const char *servers);
void failover_forget(hitgrid *client);

/* False if out of memory. */
bool failover_keep_token(hitgrid *client, const char *token);

/* Before a request: replaces a connection that is gone. If it cannot, the message says why. */
void failover_prepare(hitgrid *client, const char *method);

/* The oldest request in flight has its reply. */
void failover_note_answered(hitgrid *client);

/* If only reads are in flight, connects to the next server and queues them again. */
bool failover_retry(hitgrid *client);

#endif
