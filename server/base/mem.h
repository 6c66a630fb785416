/* The server's one counted allocator. Any thread. */
#ifndef BASE_MEM_H
#define BASE_MEM_H

#include <stdbool.h>
#include <stddef.h>

/* Moves a block that is read at random into huge pages, if the kernel can. Fill it first. */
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

/*
 * For code that has no error path, such as applying a change. These ignore the cap. If the system
 * has no memory left, they log that and exit.
 */
_Noreturn void mem_exhausted(void);

void *mem_must_zeroed(size_t count, size_t size);
void *mem_must_resize(void *block, size_t count, size_t size);
void *mem_must_copy(const void *array, size_t count, size_t size);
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

/* Caches leave the last eighth of the cap free. */
bool mem_has_room_for_cache(size_t bytes);

/* What is needed only for a moment may pass the cap by a 32nd. */
bool mem_has_slack(size_t bytes);

/* While this is on, the calling thread's allocations fail rather than pass the cap. */
void mem_obey_cap(bool obey);

/* Counts what a request builds up on a worker. `take` may wait for room; false means give up. */
struct mem_meter {
    bool (*take)(struct mem_meter *meter, size_t bytes);
};

/* For the calling thread; NULL for none. */
void mem_set_meter(struct mem_meter *meter);

/* Before a reply, or a list that goes into one, grows by this much. False if it may not. */
bool mem_ask_meter(size_t bytes);

/* For buffer_reallocate. Buffers are metered, but do not count as memory in use. */
void *mem_grow_buffer(void *data, size_t old_size, size_t new_size);

/* Count memory that a library has allocated for a set or a watch as in use, and no longer. */
void mem_adopt(size_t bytes);
void mem_disown(size_t bytes);

/* What a block really takes, and what all blocks take. */
size_t mem_size(const void *block);
size_t mem_in_use(void);

/*
 * For tests: of the allocations that may fail, the one after the next `count` does. A negative
 * count disarms. Returns whether it was still armed.
 */
bool mem_fail_after(long count);

#endif
