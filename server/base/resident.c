#include "base/resident.h"

#ifdef WITH_TCMALLOC

#include <fcntl.h>
#include <gperftools/malloc_extension_c.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* The program itself and the store's cache may take this much, which a small cap has no room for.
 */
#define FIXED_BYTES ((size_t)40 << 20)
#define THREAD_CACHES ((size_t)8 << 20)
#define KEPT_FREE ((size_t)8 << 20)
/* The allocator is locked while it releases pages, so it is asked for a few at a time. */
#define RELEASE_STEP ((size_t)1 << 20)

static int statm = -1;
static size_t allowance, purge_above;
static const atomic_size_t *buffers;

static size_t free_bytes(void)
{
    size_t bytes = 0;
    MallocExtension_GetNumericProperty("tcmalloc.pageheap_free_bytes", &bytes);
    return bytes;
}

/* As much as was free both now and a second ago is not being reused. */
static void *release_unused(void *unused)
{
    for (size_t before = 0;; sleep(1)) {
        size_t now = free_bytes();
        size_t keep = KEPT_FREE + (now > before ? now - before : 0);
        for (size_t left = now; left > keep && free_bytes() > keep; left -= RELEASE_STEP)
            MallocExtension_ReleaseToSystem(RELEASE_STEP);
        before = free_bytes();
    }
    return unused;
}

void resident_start(size_t cap, size_t buffer_limit, const atomic_size_t *buffer_bytes)
{
    statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    allowance = cap / 8 > FIXED_BYTES / 2 ? cap / 8 : FIXED_BYTES - cap / 8;
    purge_above = cap + (allowance < buffer_limit ? allowance : buffer_limit) / 2;
    buffers = buffer_bytes;
    MallocExtension_SetNumericProperty("tcmalloc.max_total_thread_cache_bytes", THREAD_CACHES);
    pthread_t thread;
    if (pthread_create(&thread, NULL, release_unused, NULL) == 0)
        pthread_detach(thread);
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
    MallocExtension_ReleaseFreeMemory();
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
