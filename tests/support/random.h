/* Seeded numbers that are the same on every machine. */
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include <stddef.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

static inline uint64_t random_bits(struct random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 31) * 0xd1342543de82ef95U;
    return bits ^ bits >> 32;
}

static inline size_t random_below(struct random *random, size_t bound)
{
    return bound ? (size_t)(random_bits(random) % bound) : 0;
}

static inline double random_between(struct random *random, double low, double high)
{
    return low + (high - low) * ((double)(random_bits(random) >> 11) * 0x1p-53);
}

#endif
