#include "geometry/orient.h"

#include <stddef.h>

/* A result and what rounding took from it: together they are exact. */
struct pair {
    double high, low;
};

static struct pair add(double a, double b)
{
    double sum = a + b;
    double b_share = sum - a;
    return (struct pair){sum, (a - (sum - b_share)) + (b - b_share)};
}

static struct pair multiply(double a, double b)
{
    double product = a * b;
    return (struct pair){product, fma(a, b, -product)};
}

/* An exact sum, as doubles that share no bit position, smallest first. */
struct exact_sum {
    double terms[12];
    size_t count;
};

static void accumulate(struct exact_sum *sum, double value)
{
    size_t kept = 0;
    for (size_t i = 0; i < sum->count; i++) {
        struct pair step = add(value, sum->terms[i]);
        if (step.low != 0)
            sum->terms[kept++] = step.low;
        value = step.high;
    }
    if (value != 0)
        sum->terms[kept++] = value;
    sum->count = kept;
}

static double orient_exactly(struct point a, struct point b, struct point p)
{
    const double factors[6][2] = {{a.x, b.y},  {-a.y, b.x}, {b.x, p.y},
                                  {-b.y, p.x}, {p.x, a.y},  {-p.y, a.x}};
    struct exact_sum sum = {.count = 0};
    for (size_t i = 0; i < 6; i++) {
        struct pair product = multiply(factors[i][0], factors[i][1]);
        accumulate(&sum, product.low);
        accumulate(&sum, product.high);
    }
    double total = 0;
    for (size_t i = 0; i < sum.count; i++)
        total += sum.terms[i];
    /* The largest term outweighs the rest, even where rounding their sum hides that. */
    return total == 0 && sum.count > 0 ? sum.terms[sum.count - 1] * 0x1p-53 : total;
}

/* The product of two exact differences, to about 100 bits. */
static struct pair multiply_pairs(struct pair a, struct pair b)
{
    struct pair product = multiply(a.high, b.high);
    product.low += a.high * b.low + a.low * b.high;
    return product;
}

double orient_precisely(struct point a, struct point b, struct point p)
{
    struct pair left = multiply_pairs(add(b.x, -a.x), add(p.y, -a.y));
    struct pair right = multiply_pairs(add(b.y, -a.y), add(p.x, -a.x));
    double area = (left.high - right.high) + (left.low - right.low);
    if (fabs(area) >= 0x1p-52 * (fabs(left.high) + fabs(right.high)))
        return area;
    return orient_exactly(a, b, p);
}
