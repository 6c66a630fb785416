/*
 * A set's bodies, by id and by item: a small number that a body keeps for as long as its id is
 * in the set. All zero is empty. Changes exit if memory runs out.
 */
#ifndef SETS_ROSTER_H
#define SETS_ROSTER_H

#include "sets/body.h"

#define NO_ITEM UINT32_MAX
#define MAX_ITEMS (UINT32_C(1) << 30)

struct roster {
    struct body **bodies; /* By item; NULL where there is none. */
    size_t item_count, item_capacity;
    uint32_t *spare_items;
    size_t spare_count, spare_capacity;
    struct roster_key *keys; /* Open addressing, with linear probes. */
    size_t key_capacity;
    size_t count;
};

uint32_t roster_find(const struct roster *roster, const struct id *id);

/* A hint for the processor, ahead of roster_find. */
void roster_prefetch(const struct roster *roster, const struct id *id);

/* Takes the body, whose id must not be there yet, and returns its item. */
uint32_t roster_add(struct roster *roster, struct body *body);

/* Hands the body back. */
struct body *roster_remove(struct roster *roster, uint32_t item);

/* Whether this many more bodies would make it move all its keys. */
bool roster_would_grow(const struct roster *roster, size_t more);

size_t roster_bytes(const struct roster *roster);

/* Releases the bodies too. */
void roster_free(struct roster *roster);

#endif
