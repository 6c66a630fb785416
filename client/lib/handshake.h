/* Finds out whether one server of a list can take over. */
#ifndef LIB_HANDSHAKE_H
#define LIB_HANDSHAKE_H

#include "handle.h"

/*
 * Connects `probe`, a spare handle, and checks that the server answers. `again` means that the
 * client is failing over from another server: the probe then also sends the client's token, and
 * `sync`. Returns false, with the reason in the probe's message, if the server cannot be used.
 */
bool handshake(const hitgrid *client, hitgrid *probe, const char *address, bool again);

#endif
