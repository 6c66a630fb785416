/*
 * Tells the event loop's thread from the others, so that a function can assert where it runs.
 * A thread counts as the loop's unless it has called thread_become_worker.
 */
#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <assert.h>
#include <stdbool.h>

extern _Thread_local bool thread_is_worker;

static inline void thread_become_worker(void)
{
    thread_is_worker = true;
}

static inline bool on_loop_thread(void)
{
    return !thread_is_worker;
}

/*
 * Linux lets even a thread of low priority finish its time slice, which can keep the loop waiting
 * for milliseconds. So in long work, the other threads offer their core every so often.
 */
void thread_give_way(void);

/* For a thread that will do that: it then loses only a short slice each time. Linux before 6.12
 * ignores it. */
void thread_shorten_slices(void);

#endif
