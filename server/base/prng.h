/* Random numbers that depend only on the seed, which is the first `state`. */
#ifndef BASE_PRNG_H
#define BASE_PRNG_H

#include <stdint.h>

struct prng {
    uint64_t state;
};

static inline uint64_t prng_bits(struct prng *prng)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t bits = prng->state += odd;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 32) * odd;
    return bits ^ bits >> 29;
}

/* From 0 to below 1. */
static inline double prng_uniform(struct prng *prng)
{
    return (double)(prng_bits(prng) >> 11) * 0x1p-53;
}

#endif
