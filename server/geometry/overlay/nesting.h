#ifndef GEOMETRY_OVERLAY_NESTING_H
#define GEOMETRY_OVERLAY_NESTING_H

#include "geometry/core/shape_builder.h"

/*
 * Groups rings that do not cross, each a polygon of `loose`, into shells with their holes. The
 * builder is scratch. The result is as that of rings_assemble.
 */
struct shape *nesting_sort_out(const struct shape *loose, struct shape_builder *builder,
                               struct budget *budget, bool *failed);

#endif
