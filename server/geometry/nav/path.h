/* A whole path: from any start onto open ground, along the shortest way, and as near to the goal as
 * it can get. */
#ifndef GEOMETRY_NAV_PATH_H
#define GEOMETRY_NAV_PATH_H

#include "geometry/nav/terrain.h"

/*
 * Leaves the path in terrain->scratch->points, and returns whether it gets to `to`. Neither means
 * anything if the obstacles have failed.
 */
bool path_find(const struct terrain *terrain, struct point from, struct point to);

#endif
