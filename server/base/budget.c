#include "base/budget.h"

#include "base/thread.h"

#define RENEWAL 50000

__attribute__((cold)) bool budget_renew(struct budget *budget)
{
    if (!budget->stop || atomic_load_explicit(budget->stop, memory_order_relaxed))
        return false;
    thread_give_way();
    budget->allowed = budget->spent + RENEWAL;
    return true;
}
