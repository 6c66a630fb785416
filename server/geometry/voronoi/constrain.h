#ifndef GEOMETRY_VORONOI_CONSTRAIN_H
#define GEOMETRY_VORONOI_CONSTRAIN_H

#include "geometry/voronoi/delaunay.h"

/*
 * Forces an edge between two vertices into the triangulation, by flipping the edges that cross it.
 * Each vertex must be its own `first`. False if memory or the budget ran out.
 */
bool delaunay_constrain(struct delaunay *mesh, uint32_t from, uint32_t to, struct budget *budget);

/* One of the two half-edges between two vertices, or NO_EDGE. They must not both be guards. */
uint32_t delaunay_find_edge(const struct delaunay *mesh, uint32_t a, uint32_t b,
                            struct budget *budget);

#endif
