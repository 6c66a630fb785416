#ifndef GEOMETRY_OVERLAY_NESTING_H
#define GEOMETRY_OVERLAY_NESTING_H

#include "geometry/core/sketch.h"

/*
 * Groups rings that do not cross, each a polygon of `loose`, into shells with their holes. The
 * sketch is scratch. The result is as that of rings_assemble.
 */
struct shape *nesting_sort_out(const struct shape *loose, struct sketch *sketch,
                               struct budget *budget, bool *failed);

#endif
