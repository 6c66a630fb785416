/* Where a server listens: HOST:PORT, [IPV6]:PORT, or the path of a Unix socket. */
#ifndef PROTO_ADDRESS_H
#define PROTO_ADDRESS_H

#include <netdb.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

#define MAX_ADDRESSES 8

struct address {
    struct sockaddr_storage storage;
    socklen_t size;
};

struct addresses {
    struct address each[MAX_ADDRESSES];
    size_t count;
};

/* Parses an address. Returns NULL, or a static error message. Blocks only to look up a name. */
const char *address_resolve(const char *spelling, struct addresses *found);

/* Whether only this machine can reach it: loopback, or a Unix socket. */
bool address_is_local(const struct address *address);

/* Formats the address as text, in the form that address_resolve reads. */
void address_spell(const struct address *address, char *spelling, size_t size);

#endif
