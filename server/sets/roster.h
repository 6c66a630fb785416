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

/*
 * roster_find in three steps, for a roster that is not empty, so that many lookups can overlap.
 * Each takes what the one before it returned. A guess is some item, or NO_ITEM for certain.
 */
uint32_t roster_prefetch(const struct roster *roster, const struct id *id);
uint32_t roster_guess(const struct roster *roster, uint32_t hash);

static inline uint32_t roster_confirm(const struct roster *roster, uint32_t guess,
                                      const struct id *id)
{
    if (guess == NO_ITEM)
        return NO_ITEM;
    struct id guessed = body_id(roster->bodies[guess]);
    return id_compare(id, &guessed) == 0 ? guess : roster_find(roster, id);
}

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
