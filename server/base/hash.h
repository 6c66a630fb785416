/*
 * Hashes for tables that are keyed by what clients send: xxHash's XXH3 under a random secret, so
 * that a client cannot choose ids that collide. No hash may ever be shown to a client.
 */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Draws the secret, before any table or thread exists. False, with errno set, if it cannot. */
bool hash_init(void);

uint64_t hash_number(uint64_t number);
uint64_t hash_bytes(const char *bytes, size_t size);

#endif
