/* Moving sets between a data folder and PostgreSQL. */
#ifndef STORE_COPY_H
#define STORE_COPY_H

#include "store/store.h"

/*
 * Copies every set, or none, and leaves the source as it is. Pass stores that are open but not yet
 * loaded. If it fails, or the target already has one of the names, it logs why and returns false.
 */
bool store_copy(struct store *from, struct store *to, size_t *sets, size_t *bodies);

#endif
