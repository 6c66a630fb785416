#include "base/mem.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/log.h"
#include "base/resident.h"

#define HUGE_PAGE ((size_t)2 << 20)
#define COLLAPSE_ADVICE 25 /* MADV_COLLAPSE, of Linux 6.1. */

#define CHECK_EVERY ((size_t)1 << 20)
#define LEAST_METERED ((size_t)64 << 10)

static atomic_size_t in_use;
static atomic_size_t waste;            /* As of the last resident_check. */
static _Thread_local size_t unchecked; /* What this thread has allocated since its last. */
static _Thread_local struct mem_meter *meter;
static size_t cap = SIZE_MAX;
static _Thread_local bool obeying;
static atomic_long until_failure = -1;

void mem_use_huge_pages(void *block)
{
#ifdef __linux__
    size_t size = mem_size(block);
    for (size_t at = -(uintptr_t)block % HUGE_PAGE; at + HUGE_PAGE <= size; at += HUGE_PAGE)
        madvise((char *)block + at, HUGE_PAGE, COLLAPSE_ADVICE);
#else
    (void)block;
#endif
}

void mem_set_cap(size_t bytes)
{
    cap = bytes;
}

size_t mem_cap(void)
{
    return cap;
}

static void note_growth(size_t bytes)
{
    unchecked += bytes;
    if (unchecked >= CHECK_EVERY) {
        unchecked = 0;
        waste = resident_check(mem_in_use());
    }
}

static bool fits_within(size_t bytes, size_t limit)
{
    if (bytes > limit || mem_in_use() > limit - bytes)
        return false;
    /* The holes may have closed since they were measured. */
    if (mem_in_use() + waste > limit - bytes)
        note_growth(CHECK_EVERY);
    return mem_in_use() + waste <= limit - bytes;
}

bool mem_has_room(size_t bytes)
{
    return fits_within(bytes, cap);
}

bool mem_has_room_for_cache(size_t bytes)
{
    return fits_within(bytes, cap - cap / 8);
}

bool mem_has_slack(size_t bytes)
{
    return fits_within(bytes, cap == SIZE_MAX ? cap : cap + cap / 32);
}

void mem_set_meter(struct mem_meter *new_meter)
{
    meter = new_meter;
}

bool mem_ask_meter(size_t bytes)
{
    bool allowed = bytes < LEAST_METERED || !meter || obeying || meter->take(meter, bytes);
    note_growth(bytes);
    return allowed;
}

void *mem_grow_buffer(void *data, size_t old_size, size_t new_size)
{
    void *moved = mem_ask_meter(new_size - old_size) ? realloc(data, new_size) : NULL;
    /* The old pages may have to go back to the system before the new ones are filled. */
    note_growth(old_size);
    return moved;
}

void mem_obey_cap(bool obey)
{
    obeying = obey;
}

static bool must_fail(size_t growth)
{
    return (obeying && growth > 0 && !mem_has_room(growth)) ||
           (atomic_load_explicit(&until_failure, memory_order_relaxed) >= 0 &&
            atomic_fetch_sub(&until_failure, 1) == 0);
}

void mem_adopt(size_t bytes)
{
    atomic_fetch_add_explicit(&in_use, bytes, memory_order_relaxed);
    note_growth(bytes);
}

void mem_disown(size_t bytes)
{
    atomic_fetch_sub_explicit(&in_use, bytes, memory_order_relaxed);
}

static void *counted(void *block)
{
    mem_adopt(mem_size(block));
    return block;
}

void *mem_alloc(size_t size)
{
    return must_fail(size) ? NULL : counted(malloc(size ? size : 1));
}

void *mem_zeroed(size_t count, size_t size)
{
    return must_fail(count * size) ? NULL : counted(calloc(count ? count : 1, size));
}

static void *resize(void *block, size_t count, size_t size, bool may_fail)
{
    size_t bytes;
    size_t before = mem_size(block);
    if (__builtin_mul_overflow(count, size, &bytes) ||
        (may_fail && must_fail(bytes > before ? bytes - before : 0)))
        return NULL;
    void *moved = realloc(block, bytes ? bytes : 1);
    if (moved)
        mem_disown(before);
    return counted(moved);
}

void *mem_resize(void *block, size_t count, size_t size)
{
    return resize(block, count, size, true);
}

void mem_free(void *block)
{
    if (!block)
        return;
    mem_disown(mem_size(block));
    free(block);
}

void mem_exhausted(void)
{
    log_error("out of memory while applying a change");
    log_stop_thread();
    _Exit(EXIT_FAILURE);
}

static bool grow(void *array_pointer, size_t *capacity, size_t wanted, size_t size, bool may_fail)
{
    size_t grown = *capacity + *capacity / 2 + 8;
    if (grown < wanted)
        grown = wanted;
    void *array;
    memcpy(&array, array_pointer, sizeof array);
    array = resize(array, grown, size, may_fail);
    if (!array)
        return false;
    memcpy(array_pointer, &array, sizeof array);
    *capacity = grown;
    return true;
}

bool mem_grow(void *array_pointer, size_t *capacity, size_t wanted, size_t size)
{
    return grow(array_pointer, capacity, wanted, size, true);
}

static void *or_exit(void *block)
{
    if (!block)
        mem_exhausted();
    return block;
}

void *mem_must_zeroed(size_t count, size_t size)
{
    return or_exit(counted(calloc(count ? count : 1, size)));
}

void *mem_must_resize(void *block, size_t count, size_t size)
{
    return or_exit(resize(block, count, size, false));
}

void *mem_must_copy(const void *array, size_t count, size_t size)
{
    void *copy = mem_must_resize(NULL, count, size);
    return count > 0 ? memcpy(copy, array, count * size) : copy;
}

void mem_must_grow(void *array_pointer, size_t *capacity, size_t wanted, size_t size)
{
    if (!grow(array_pointer, capacity, wanted, size, false))
        mem_exhausted();
}

size_t mem_size(const void *block)
{
    return block ? malloc_usable_size((void *)block) : 0;
}

size_t mem_in_use(void)
{
    return atomic_load_explicit(&in_use, memory_order_relaxed);
}

bool mem_fail_after(long count)
{
    return atomic_exchange(&until_failure, count) >= 0;
}
