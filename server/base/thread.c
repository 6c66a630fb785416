#include "base/thread.h"

#include <sched.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SLICE_NS 200000
#define KEEP_POLICY 0x08

_Thread_local bool thread_is_worker;

void thread_give_way(void)
{
    if (thread_is_worker)
        sched_yield();
}

void thread_shorten_slices(void)
{
    /* The kernel's struct sched_attr, which glibc has only from 2.41 on. */
    const struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {.size = sizeof attributes,
                    .flags = KEEP_POLICY,
                    .nice = getpriority(PRIO_PROCESS, (id_t)gettid()),
                    .runtime = SLICE_NS};
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}
