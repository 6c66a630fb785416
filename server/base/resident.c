#include "base/resident.h"

#ifdef WITH_JEMALLOC

#include <fcntl.h>
#include <jemalloc/jemalloc.h>
#include <stdlib.h>
#include <unistd.h>

/* For the program itself and the store's cache, which a small cap leaves no room for. */
#define LEAST_ALLOWANCE ((size_t)40 << 20)
#define SPELL(number) #number
#define PURGE(arena) "arena." SPELL(arena) ".purge"

const char *malloc_conf =
    "narenas:1,oversize_threshold:0,background_thread:true,dirty_decay_ms:1000,muzzy_decay_ms:0";

static int statm = -1;
static size_t allowance, purge_above;
static const atomic_size_t *buffers;

void resident_start(size_t cap, size_t buffer_limit, const atomic_size_t *buffer_bytes)
{
    statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    allowance = cap / 8 > LEAST_ALLOWANCE ? cap / 8 : LEAST_ALLOWANCE;
    purge_above = cap + buffer_limit / 2;
    buffers = buffer_bytes;
}

static size_t resident_bytes(void)
{
    char text[128] = "";
    char *second;
    if (pread(statm, text, sizeof text - 1, 0) <= 0)
        return 0;
    strtoull(text, &second, 10);
    return strtoull(second, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

size_t resident_check(size_t in_use)
{
    if (statm < 0 || resident_bytes() <= purge_above)
        return 0;
    mallctl(PURGE(MALLCTL_ARENAS_ALL), NULL, NULL, NULL, 0);
    size_t resident = resident_bytes();
    size_t explained = in_use + *buffers + allowance;
    return resident > explained ? resident - explained : 0;
}

#else

/* A sanitizer brings its own allocator, and its own idea of resident memory. */

void resident_start(size_t cap, size_t buffer_limit, const atomic_size_t *buffer_bytes)
{
    (void)cap, (void)buffer_limit, (void)buffer_bytes;
}

size_t resident_check(size_t in_use)
{
    (void)in_use;
    return 0;
}

#endif
