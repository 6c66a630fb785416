#ifndef GEOMETRY_CENTROID_H
#define GEOMETRY_CENTROID_H

#include "geometry/shape.h"

/*
 * For a shape being built: marks its holes, and sets its area and centroid. The centroid is of the
 * area; with none, of the paths by length; else of the points. It is within the shape's `bounds`.
 */
void centroid_weigh(struct shape *shape, struct box bounds);

#endif
