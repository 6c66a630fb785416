/* A bounded queue of pointers between any number of threads, on ck_ring. */
#ifndef BASE_RING_H
#define BASE_RING_H

#include <stdbool.h>

#define RING_CAPACITY 255

struct ring;

/* NULL if out of memory. Free it with mem_free. */
struct ring *ring_new(void);

/* False if full. What was written before the push is visible after the pop. */
bool ring_push(struct ring *ring, void *item);

/* NULL if empty. */
void *ring_pop(struct ring *ring);

#endif
