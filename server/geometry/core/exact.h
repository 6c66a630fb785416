/* Arithmetic without rounding, for as long as nothing underflows. */
#ifndef GEOMETRY_CORE_EXACT_H
#define GEOMETRY_CORE_EXACT_H

#include <math.h>
#include <stddef.h>

/* A result and what rounding took from it: together they are exact. */
struct exact {
    double high, low;
};

static inline struct exact exact_add(double a, double b)
{
    double sum = a + b;
    double b_share = sum - a;
    return (struct exact){sum, (a - (sum - b_share)) + (b - b_share)};
}

static inline struct exact exact_multiply(double a, double b)
{
    double product = a * b;
    return (struct exact){product, fma(a, b, -product)};
}

/* Doubles that share no bit position, smallest first. Each value added needs room for one. */
struct exact_sum {
    double *terms;
    size_t count;
};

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

/* Rounded, but with the right sign. */
static inline double exact_total(const struct exact_sum *sum)
{
    double total = 0;
    for (size_t i = 0; i < sum->count; i++)
        total += sum->terms[i];
    /* The largest term outweighs the rest, even where rounding their sum hides that. */
    return total == 0 && sum->count > 0 ? sum->terms[sum->count - 1] * 0x1p-53 : total;
}

#endif
