#ifndef GEOMETRY_CONSTRAIN_H
#define GEOMETRY_CONSTRAIN_H

#include "geometry/mesh.h"

/* Flips edges until one joins two vertices that are `first`. False if memory or the budget ran out.
 */
bool mesh_constrain(struct mesh *mesh, uint32_t from, uint32_t to, struct budget *budget);

#endif
