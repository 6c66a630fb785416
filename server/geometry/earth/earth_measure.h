/*
 * Centroid, area and the like on the Earth. They change with a solid's latitude, so none is stored.
 */
#ifndef GEOMETRY_EARTH_EARTH_MEASURE_H
#define GEOMETRY_EARTH_EARTH_MEASURE_H

#include "geometry/core/measure.h"

struct point earth_centroid(struct solid solid, struct budget *budget);
bool earth_measure(struct solid solid, struct measures *measures, struct budget *budget);

#endif
