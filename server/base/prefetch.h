/* A hint that memory will soon be needed. Any address will do. */
#ifndef BASE_PREFETCH_H
#define BASE_PREFETCH_H

static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    /* GCC sees no effect in the hint alone, and drops loops and calls that do nothing else. */
    __asm__ volatile("");
}

#endif
