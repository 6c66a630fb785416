/* Hashes for tables keyed by what users send. A secret seed keeps collisions from being chosen. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Once, before any table or thread exists. */
void hash_set_seed(uint64_t seed);

uint64_t hash_number(uint64_t number);
uint64_t hash_bytes(const char *bytes, size_t size);

#endif
