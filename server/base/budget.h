/*
 * Counts work, so that nothing runs long on the loop and anything long can be stopped. A unit is
 * about one edge or slot looked at. A function that finds its budget spent returns early with a
 * meaningless answer; its caller checks budget_exhausted.
 */
#ifndef BASE_BUDGET_H
#define BASE_BUDGET_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct budget {
    uint64_t spent, allowed;
    const atomic_bool *stop; /* If given, the allowance is renewed until this is set. */
};

static inline struct budget budget_of(uint64_t units)
{
    return (struct budget){.allowed = units};
}

static inline struct budget budget_until(const atomic_bool *stop)
{
    return (struct budget){.stop = stop};
}

static inline bool budget_exhausted(const struct budget *budget)
{
    return budget->spent > budget->allowed;
}

/* For a budget that is exhausted. False if it stays so. */
bool budget_renew(struct budget *budget);

/* False if the work may not go on. */
static inline bool budget_spend(struct budget *budget, size_t units)
{
    budget->spent += units;
    return !budget_exhausted(budget) || budget_renew(budget);
}

#endif
