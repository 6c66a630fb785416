/* Cuts valid polygons into convex pieces, with no new vertices. */
#ifndef GEOMETRY_VORONOI_CONVEX_H
#define GEOMETRY_VORONOI_CONVEX_H

#include "geometry/core/shape.h"

/*
 * Gets one piece, as a counter-clockwise ring that is not closed and that it may change. Returns
 * false to stop.
 */
typedef bool piece_visitor(void *context, struct point *ring, size_t count);

/* False if memory or the budget ran out, or the visits were stopped. */
bool convex_split(const struct shape *shape, size_t most_vertices, piece_visitor *visit,
                  void *context, struct budget *budget);

#endif
