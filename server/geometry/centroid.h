#ifndef GEOMETRY_CENTROID_H
#define GEOMETRY_CENTROID_H

#include "geometry/shape.h"

/*
 * Of the area, holes subtracted; with no area, of the paths by length; else of the points.
 * Always within `bounds`, the shape's own. Reads every vertex, so shapes keep the result.
 */
struct point centroid_of(const struct shape *shape, struct box bounds);

#endif
