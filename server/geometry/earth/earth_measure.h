/* The sizes of a solid on the Earth. They change with its latitude, so none is kept. */
#ifndef GEOMETRY_EARTH_EARTH_MEASURE_H
#define GEOMETRY_EARTH_EARTH_MEASURE_H

#include "geometry/core/measure.h"

struct point earth_centroid(struct solid solid, struct budget *budget);
bool earth_measure(struct solid solid, struct measures *measures, struct budget *budget);

#endif
