/* The server's one counted allocator. Any thread. */
#ifndef BASE_MEM_H
#define BASE_MEM_H

#include <stdbool.h>
#include <stddef.h>

/* Once, at the start: steers the C library away from work that would stall the loop. */
void mem_tune(void);

/* For a full block that is read at random: huge pages, where the kernel has them. It copies. */
void mem_use_huge_pages(void *block);

/* These return NULL on failure; mem_resize then leaves the block as it was. */
void *mem_alloc(size_t size);
void *mem_zeroed(size_t count, size_t size);
void *mem_resize(void *block, size_t count, size_t size);
void mem_free(void *block);

bool mem_grow(void *array_pointer, size_t *capacity, size_t wanted, size_t size);

/* Makes room for `wanted` elements in the array whose pointer is at `array_pointer`. */
static inline bool mem_reserve(void *array_pointer, size_t *capacity, size_t wanted, size_t size)
{
    return wanted <= *capacity || mem_grow(array_pointer, capacity, wanted, size);
}

/* Indexing a body has no error path. These ignore the cap; if memory runs out, they log and exit.
 */
_Noreturn void mem_exhausted(void);

void *mem_must_zeroed(size_t count, size_t size);
void *mem_must_resize(void *block, size_t count, size_t size);
void mem_must_grow(void *array_pointer, size_t *capacity, size_t wanted, size_t size);

static inline void mem_must_reserve(void *array_pointer, size_t *capacity, size_t wanted,
                                    size_t size)
{
    if (wanted > *capacity)
        mem_must_grow(array_pointer, capacity, wanted, size);
}

/*
 * The cap binds only work that asks for it, so that queries and applying a change go on past it.
 * Set it before any thread exists.
 */
void mem_set_cap(size_t bytes);
size_t mem_cap(void);
bool mem_has_room(size_t bytes);

/* While this is on, the calling thread's allocations fail rather than pass the cap. */
void mem_obey_cap(bool obey);

/* What a block really takes, and what all blocks take. */
size_t mem_size(const void *block);
size_t mem_in_use(void);

/*
 * For tests: of the allocations that may fail, the one after the next `count` does. A negative
 * count disarms. Returns whether it was still armed.
 */
bool mem_fail_after(long count);

#endif
