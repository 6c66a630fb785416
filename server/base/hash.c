#include "base/hash.h"

#include <string.h>

static uint64_t secret;

void hash_set_seed(uint64_t seed)
{
    secret = seed;
}

uint64_t hash_number(uint64_t number)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t mixed = (number ^ secret) * odd;
    mixed = (mixed ^ mixed >> 32) * odd + secret;
    mixed = (mixed ^ mixed >> 29) * odd;
    return mixed ^ mixed >> 32;
}

uint64_t hash_bytes(const char *bytes, size_t size)
{
    uint64_t hash = hash_number(size);
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = hash_number(hash ^ word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | (unsigned char)bytes[size - 1];
    return hash_number(hash ^ word);
}
