#include "geometry/core/orient.h"

#include "geometry/core/exact.h"

static double orient_exactly(struct point a, struct point b, struct point p)
{
    const double factors[6][2] = {{a.x, b.y},  {-a.y, b.x}, {b.x, p.y},
                                  {-b.y, p.x}, {p.x, a.y},  {-p.y, a.x}};
    double terms[12];
    struct exact_sum sum = {terms, 0};
    for (size_t i = 0; i < 6; i++) {
        struct exact product = exact_multiply(factors[i][0], factors[i][1]);
        exact_accumulate(&sum, product.low);
        exact_accumulate(&sum, product.high);
    }
    return exact_total(&sum);
}

/* The product of two exact differences, to about 100 bits. */
static struct exact multiply_pairs(struct exact a, struct exact b)
{
    struct exact product = exact_multiply(a.high, b.high);
    product.low += a.high * b.low + a.low * b.high;
    return product;
}

double orient_precisely(struct point a, struct point b, struct point p)
{
    struct exact left = multiply_pairs(exact_add(b.x, -a.x), exact_add(p.y, -a.y));
    struct exact right = multiply_pairs(exact_add(b.y, -a.y), exact_add(p.x, -a.x));
    double area = (left.high - right.high) + (left.low - right.low);
    if (fabs(area) >= 0x1p-52 * (fabs(left.high) + fabs(right.high)))
        return area;
    return orient_exactly(a, b, p);
}

static void add_product(struct exact_sum *sum, double product, const struct exact *factors,
                        size_t count)
{
    if (product == 0)
        return;
    if (count == 0) {
        exact_accumulate(sum, product);
        return;
    }
    for (int i = 0; i < 2; i++) {
        struct exact step = exact_multiply(product, i ? factors->high : factors->low);
        add_product(sum, step.low, factors + 1, count - 1);
        add_product(sum, step.high, factors + 1, count - 1);
    }
}

double encircle_exactly(struct point a, struct point b, struct point c, struct point p)
{
    const struct point corners[3] = {a, b, c};
    struct exact offsets[3][2];
    double terms[12 * 128];
    struct exact_sum sum = {terms, 0};
    for (int i = 0; i < 3; i++) {
        offsets[i][0] = exact_add(corners[i].x, -p.x);
        offsets[i][1] = exact_add(corners[i].y, -p.y);
    }
    for (int term = 0; term < 12; term++) {
        int i = term / 4;
        int turn = term / 2 % 2;
        const struct exact factors[4] = {offsets[i][term % 2], offsets[i][term % 2],
                                         offsets[(i + 1) % 3][turn], offsets[(i + 2) % 3][!turn]};
        add_product(&sum, turn ? -1 : 1, factors, 4);
    }
    return exact_total(&sum);
}
