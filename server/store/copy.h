/* Moving sets between a data folder and PostgreSQL. */
#ifndef STORE_COPY_H
#define STORE_COPY_H

#include "store/store.h"

/*
 * Copies every set, or none, and leaves the source as it is. Neither store has been loaded. False,
 * having logged why, if it cannot, or if the target has one of the names.
 */
bool store_copy(struct store *from, struct store *to, size_t *sets, size_t *bodies);

#endif
