/* A character mover: it takes a convex shape as far as it can go, and on along what stops it. */
#ifndef GEOMETRY_COLLIDE_SLIDE_H
#define GEOMETRY_COLLIDE_SLIDE_H

#include "geometry/collide/minkowski.h"

#define MOST_STOPS 8

struct slide_stop {
    struct obstacle obstacle;
    struct point normal;
};

/* All zero is empty. */
struct stops {
    struct slide_stop each[MOST_STOPS];
    size_t count;
};

struct slide {
    struct point end;
    bool has_turned;
    struct stops stops;
};

/*
 * Pushes the mover out of any overlap, gives it the hull `turned` unless that is NULL or would
 * overlap, and shifts it by as much of `way` as it can.
 */
void slide_step(const struct mover *mover, const struct hull *turned, struct point way,
                struct slide *slide);

#endif
