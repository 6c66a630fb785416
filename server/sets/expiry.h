/*
 * When the items with a ttl run out: a heap, soonest first. Postponing leaves an item where it is,
 * to be put right when it reaches the top, so a move stays O(1). All zero is empty.
 */
#ifndef SETS_EXPIRY_H
#define SETS_EXPIRY_H

#include <stddef.h>
#include <stdint.h>

#define NOTHING_EXPIRED UINT32_MAX

struct expiry {
    struct due *heap;
    size_t count, capacity;
    uint32_t *positions; /* By item. */
    size_t position_capacity;
};

/* Exits if memory runs out. */
void expiry_add(struct expiry *expiry, uint32_t item, double deadline);
void expiry_reset(struct expiry *expiry, uint32_t item, double deadline);
void expiry_remove(struct expiry *expiry, uint32_t item);

/* Nothing runs out before this. Infinite if there is nothing. */
double expiry_next(const struct expiry *expiry);

double expiry_deadline(const struct expiry *expiry, uint32_t item);

/*
 * Puts the top item in its right place, and returns it if it has run out. It then comes up again
 * in a second, unless it has been removed.
 */
uint32_t expiry_review(struct expiry *expiry, double now);

size_t expiry_bytes(const struct expiry *expiry);
void expiry_free(struct expiry *expiry);

#endif
