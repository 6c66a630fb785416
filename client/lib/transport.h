/* Moves requests out and replies in. */
#ifndef LIB_TRANSPORT_H
#define LIB_TRANSPORT_H

#include "handle.h"

/* Waits for the reply to the last request. */
hitgrid_status handle_await(hitgrid *client, hitgrid_reply **reply);

#endif
