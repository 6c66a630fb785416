/*
 * Takes the items of a put, move or delete in the order of their ids. Rows are stored in that
 * order, so each page of the database is then visited once, however the request was arranged.
 *
 * It is a heapsort that runs on demand, so a long list can be sorted a little at a time. Items with
 * the same id keep their order.
 */
#ifndef STORE_SORTED_IDS_H
#define STORE_SORTED_IDS_H

#include "sets/change.h"

struct sorted_ids {
    const struct change *change;
    /* The heap comes first, and the sorted items behind it, backwards. NULL leaves the order. */
    struct sorted_ids_item *items;
    size_t count, added, sorted;
};

/* A short list is left in the request's order, and so is any list if memory is short. */
void sorted_ids_init(struct sorted_ids *order, const struct change *change);

/* Does part of the work that must precede the first answer. Returns how many items it took in. */
size_t sorted_ids_prepare(struct sorted_ids *order, size_t most);

/* The index in the change of the item with this rank, where rank 0 has the lowest id. */
size_t sorted_ids_at(struct sorted_ids *order, size_t rank);

void sorted_ids_free(struct sorted_ids *order);

#endif
