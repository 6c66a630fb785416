/*
 * Keeps the process's resident memory near to what is in use. The allocator is tcmalloc, in which
 * any thread reuses what another has freed. Free pages are given back to the system within two
 * seconds, and at once when the process nears its bound. Any thread.
 */
#ifndef BASE_RESIDENT_H
#define BASE_RESIDENT_H

#include <stdatomic.h>
#include <stddef.h>

/* Before any thread exists. `buffer_bytes` counts the requests and replies that exist. */
void resident_start(size_t cap, size_t buffer_limit, const atomic_size_t *buffer_bytes);

/*
 * Call it as memory grows. Returns the bytes by which the rest of the process, mostly holes between
 * the blocks in use, is larger than the cap leaves room for. That is nearly always 0.
 */
size_t resident_check(size_t in_use);

#endif
