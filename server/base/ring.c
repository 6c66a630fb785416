#include "base/ring.h"

#include <ck_ring.h>

#include "base/mem.h"

/*
 * ThreadSanitizer cannot see the ordering in ck's assembly. The Makefile builds this one file
 * without its instrumentation, and these calls tell it what the ring guarantees.
 */
#ifdef HITGRID_TSAN
#include <sanitizer/tsan_interface.h>
#define HANDED_OVER(item) __tsan_release(item)
#define TAKEN_OVER(item) __tsan_acquire(item)
#else
#define HANDED_OVER(item) (void)(item)
#define TAKEN_OVER(item) (void)(item)
#endif

/* ck_ring wants a power of two, and holds one less. */
#define RING_SIZE (RING_CAPACITY + 1)
_Static_assert((RING_SIZE & RING_CAPACITY) == 0, "the ring's size is a power of two");

struct ring {
    ck_ring_t state;
    ck_ring_buffer_t items[RING_SIZE];
};

struct ring *ring_new(void)
{
    struct ring *ring = mem_zeroed(1, sizeof *ring);
    if (ring)
        ck_ring_init(&ring->state, RING_SIZE);
    return ring;
}

bool ring_push(struct ring *ring, void *item)
{
    HANDED_OVER(item);
    bool pushed = ck_ring_enqueue_mpmc(&ring->state, ring->items, item);
    /* Without this, a wake-up sent next can be read before the item is there, and be lost. */
    ck_pr_fence_strict_memory();
    return pushed;
}

void *ring_pop(struct ring *ring)
{
    void *item;
    if (!ck_ring_dequeue_mpmc(&ring->state, ring->items, &item))
        return NULL;
    TAKEN_OVER(item);
    return item;
}
