#ifndef GEOMETRY_OVERLAY_NESTING_H
#define GEOMETRY_OVERLAY_NESTING_H

#include "geometry/core/shape_builder.h"

/*
 * Groups rings that do not cross into outer rings (shells) and their holes. `loose` has each ring
 * as a polygon of its own. The builder is scratch space. The result is as for rings_assemble.
 */
struct shape *nesting_sort_out(const struct shape *loose, struct shape_builder *builder,
                               struct budget *budget, bool *failed);

#endif
