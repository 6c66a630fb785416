#ifndef GEOMETRY_VORONOI_CONSTRAIN_H
#define GEOMETRY_VORONOI_CONSTRAIN_H

#include "geometry/voronoi/delaunay.h"

/* Flips edges until one joins two vertices that are `first`. False if memory or the budget ran out.
 */
bool delaunay_constrain(struct delaunay *mesh, uint32_t from, uint32_t to, struct budget *budget);

/* Either half of the edge that joins two vertices, or NO_EDGE. One must be no guard. */
uint32_t delaunay_find_edge(const struct delaunay *mesh, uint32_t a, uint32_t b,
                            struct budget *budget);

#endif
