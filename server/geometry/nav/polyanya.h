/*
 * The shortest path at any angle, by Polyanya (Cui, Harabor and Grastien, 2017) on triangles. It is
 * A* over cones of sight. Each cone starts at a root, which is the start or a corner that the path
 * turns at, and is bounded by rays through vertices. So exact predicates decide what is seen.
 *
 * A cone always has some width, so a path never squeezes between two obstacles that touch.
 */
#ifndef GEOMETRY_NAV_POLYANYA_H
#define GEOMETRY_NAV_POLYANYA_H

#include "geometry/nav/terrain.h"

#define NO_ROOT UINT32_MAX

/*
 * From a point in the triangles of scratch->starts. Returns the last of the path's roots in
 * scratch->roots, or NO_ROOT if the goal cannot be reached.
 */
uint32_t polyanya_search(const struct terrain *terrain, struct point start, struct place goal);

/*
 * The same search with no goal, from a point in these triangles. It lists in scratch->seen the
 * corners that can be reached, or without `turns`, seen; and leaves the length of the way to each
 * in its record. False if the obstacles have failed.
 */
bool polyanya_survey(const struct terrain *terrain, struct point from,
                     const struct index_list *holders, bool turns);

#endif
