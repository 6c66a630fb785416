/* Random numbers that depend only on the seed, which is the first `state`. */
#ifndef BASE_DICE_H
#define BASE_DICE_H

#include <stdint.h>

struct dice {
    uint64_t state;
};

static inline uint64_t dice_bits(struct dice *dice)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t bits = dice->state += odd;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 32) * odd;
    return bits ^ bits >> 29;
}

/* From 0 to below 1. */
static inline double dice_share(struct dice *dice)
{
    return (double)(dice_bits(dice) >> 11) * 0x1p-53;
}

#endif
