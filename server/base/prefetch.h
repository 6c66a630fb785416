/* Getting memory into the cache ahead of its use. */
#ifndef BASE_PREFETCH_H
#define BASE_PREFETCH_H

/* A hint, which the processor may drop. Any address will do. */
static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    /* GCC sees no effect in the hint alone, and drops loops and calls that do nothing else. */
    __asm__ volatile("");
}

/* A real read, for bursts over many pages: there the hints are dropped, and reads still overlap. */
static inline void preload(const void *address)
{
    (void)*(const volatile char *)address;
}

#endif
