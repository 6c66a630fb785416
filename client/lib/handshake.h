/* Finds out whether one server of a list can take over. */
#ifndef LIB_HANDSHAKE_H
#define LIB_HANDSHAKE_H

#include "handle.h"

/*
 * Connects `probe`, a spare handle, and checks that the server answers. If `again`, the client has
 * used another server before: the probe then also sends the client's token, and syncs. False, with
 * the probe's message set, if the server will not do.
 */
bool handshake(const hitgrid *client, hitgrid *probe, const char *address, bool again);

#endif
