/* The part of a shape that has area, as valid polygons with straight edges. */
#ifndef GEOMETRY_REGION_H
#define GEOMETRY_REGION_H

#include "geometry/overlay.h"
#include "geometry/tracer.h"

/* Draws a polygon that is inscribed in a circle. */
void region_draw_disc(const struct space *space, struct tracer *tracer, struct circle circle,
                      int corners);

/*
 * Round parts get `corners`, an even number. On the Earth the solid must have no pose. Sets the
 * overlay's tolerance to suit the result. NULL if that is empty or the overlay failed.
 */
struct shape *region_of(const struct space *space, struct solid solid, int corners,
                        struct overlay *overlay);

#endif
