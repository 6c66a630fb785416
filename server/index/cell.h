/* Cell arithmetic. Cell sizes are powers of two, so borders and quotients are exact. */
#ifndef INDEX_CELL_H
#define INDEX_CELL_H

#include <stdint.h>

#include "geometry/core/point.h"

/* Rounds to zero a coordinate so tiny that scaling it could underflow and lose its sign. */
static inline struct point cell_snap(struct point p)
{
    const double tiny = 1e-200;
    return (struct point){(p.x + tiny) - tiny, (p.y + tiny) - tiny};
}

/* floor(), for a value known to fit. */
static inline int64_t cell_floor(double scaled)
{
    int64_t whole = (int64_t)scaled;
    return whole - (scaled < (double)whole);
}

#endif
