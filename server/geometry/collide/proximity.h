#ifndef GEOMETRY_COLLIDE_PROXIMITY_H
#define GEOMETRY_COLLIDE_PROXIMITY_H

#include "geometry/core/shape.h"

/*
 * Whether the distance between two solids is at most `range`; the same in either order. With a
 * range of 0 it is exact for points, lines and polygons that have no pose.
 */
bool solids_within(struct solid a, struct solid b, double range, struct budget *budget);

#endif
