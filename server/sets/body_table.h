/*
 * A set's bodies, by id and by item: a small number that a body keeps for as long as its id is
 * in the set. All zero is empty. Changes exit if memory runs out.
 */
#ifndef SETS_BODY_TABLE_H
#define SETS_BODY_TABLE_H

#include "sets/body.h"

#define NO_ITEM UINT32_MAX
#define MAX_ITEMS (UINT32_C(1) << 30)

struct body_table {
    struct body **bodies; /* By item; NULL where there is none. */
    size_t item_count, item_capacity;
    uint32_t *spare_items;
    size_t spare_count, spare_capacity;
    struct body_table_key *keys; /* Open addressing, with linear probes. */
    size_t key_capacity;
    size_t count;
};

uint32_t body_table_find(const struct body_table *table, const struct id *id);

/*
 * body_table_find in three steps, so that the cache misses of many lookups can overlap. The table
 * must not be empty. Each step takes what the one before it returned. A guess may be the wrong
 * item, but if it is NO_ITEM, the id is not there.
 */
uint32_t body_table_prefetch(const struct body_table *table, const struct id *id);
uint32_t body_table_guess(const struct body_table *table, uint32_t hash);

static inline uint32_t body_table_confirm(const struct body_table *table, uint32_t guess,
                                          const struct id *id)
{
    if (guess == NO_ITEM)
        return NO_ITEM;
    struct id guessed = body_id(table->bodies[guess]);
    return id_compare(id, &guessed) == 0 ? guess : body_table_find(table, id);
}

/* Takes the body, whose id must not be there yet, and returns its item. */
uint32_t body_table_add(struct body_table *table, struct body *body);

/* Returns the body, for the caller to release. */
struct body *body_table_remove(struct body_table *table, uint32_t item);

/* Whether this many more bodies would make it move all its keys. */
bool body_table_would_grow(const struct body_table *table, size_t more);

/* Retains the bodies. */
struct body_table body_table_copy(const struct body_table *table);

size_t body_table_bytes(const struct body_table *table);

/* Releases the bodies too. */
void body_table_free(struct body_table *table);

#endif
