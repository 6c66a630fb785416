/*
 * Robust predicates: which side of a line or a circle a point is on. They are adaptive, in the
 * manner of Shewchuk's: plain doubles decide if the result is clear of an error bound, and exact
 * arithmetic otherwise. Exact for coordinates that are 0, or from 1e-100 to 1e16 in magnitude.
 */
#ifndef GEOMETRY_CORE_ORIENT_H
#define GEOMETRY_CORE_ORIENT_H

#include "geometry/core/point.h"

/* As orient, and the value too is right to nearly its last bit, however flat the triangle. */
double orient_precisely(struct point a, struct point b, struct point p);

/*
 * The orientation test: twice the signed area of a, b, p, positive if p is left of a→b. The sign is
 * exact.
 */
static inline double orient(struct point a, struct point b, struct point p)
{
    double left = (b.x - a.x) * (p.y - a.y);
    double right = (b.y - a.y) * (p.x - a.x);
    double area = left - right;
    /* Each product has been rounded three times, by at most 2^-53 of itself each time. */
    if (fabs(area) >= 0x1p-51 * (fabs(left) + fabs(right)))
        return area;
    return orient_precisely(a, b, p);
}

double encircle_exactly(struct point a, struct point b, struct point c, struct point p);

/*
 * The incircle test: positive if p is inside the circle through a, b, c, which run
 * counter-clockwise. The sign is exact for coordinates that are multiples of 2^-250.
 */
static inline double encircle(struct point a, struct point b, struct point c, struct point p)
{
    const struct point offsets[3] = {point_sub(a, p), point_sub(b, p), point_sub(c, p)};
    double sum = 0;
    double gross = 0;
    for (int i = 0; i < 3; i++) {
        double lift = point_dot(offsets[i], offsets[i]);
        double left = offsets[(i + 1) % 3].x * offsets[(i + 2) % 3].y;
        double right = offsets[(i + 1) % 3].y * offsets[(i + 2) % 3].x;
        sum += lift * (left - right);
        gross += lift * (fabs(left) + fabs(right));
    }
    /* Each term has been rounded at most eleven times. */
    return fabs(sum) > 0x1p-49 * gross ? sum : encircle_exactly(a, b, c, p);
}

/* Whether two results of orient are on the same side, with neither on the line. */
static inline bool same_side(double first, double second)
{
    return (first > 0 && second > 0) || (first < 0 && second < 0);
}

#endif
