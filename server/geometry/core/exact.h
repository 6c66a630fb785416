/*
 * Arithmetic without rounding, for as long as nothing underflows: error-free transformations and
 * floating-point expansions, as in Shewchuk's robust predicates.
 */
#ifndef GEOMETRY_CORE_EXACT_H
#define GEOMETRY_CORE_EXACT_H

#include <math.h>
#include <stddef.h>

/* A rounded result and its rounding error. Their sum is exact. */
struct exact {
    double high, low;
};

/* Knuth's TwoSum. */
static inline struct exact exact_add(double a, double b)
{
    double sum = a + b;
    double b_share = sum - a;
    return (struct exact){sum, (a - (sum - b_share)) + (b - b_share)};
}

/* TwoProduct, with a fused multiply-add. */
static inline struct exact exact_multiply(double a, double b)
{
    double product = a * b;
    return (struct exact){product, fma(a, b, -product)};
}

/*
 * An expansion: a sum held as doubles whose bits do not overlap, smallest first. `terms` needs room
 * for one double for each value that is added.
 */
struct exact_sum {
    double *terms;
    size_t count;
};

/* Adds a value: Shewchuk's Grow-Expansion, with zeros dropped. */
static inline void exact_accumulate(struct exact_sum *sum, double value)
{
    size_t kept = 0;
    for (size_t i = 0; i < sum->count; i++) {
        struct exact step = exact_add(value, sum->terms[i]);
        if (step.low != 0)
            sum->terms[kept++] = step.low;
        value = step.high;
    }
    if (value != 0)
        sum->terms[kept++] = value;
    sum->count = kept;
}

/* The sum as one double: rounded, but with the right sign. */
static inline double exact_total(const struct exact_sum *sum)
{
    double total = 0;
    for (size_t i = 0; i < sum->count; i++)
        total += sum->terms[i];
    /* The largest term outweighs the rest, even where rounding their sum hides that. */
    return total == 0 && sum->count > 0 ? sum->terms[sum->count - 1] * 0x1p-53 : total;
}

#endif
