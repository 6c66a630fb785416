/* Makes bodies for tests, and answers queries by looking at every edge of every body. */
#ifndef UNIT_WORLD_H
#define UNIT_WORLD_H

#include "geometry/sketch.h"
#include "sets/query.h"
#include "tests/support/random.h"

/* Takes the sketch's shape, if it has any paths. */
struct body *world_body(uint64_t id, struct sketch *sketch, struct point position, double angle);

void world_ring(struct sketch *sketch, const struct point *vertices, size_t count, bool first);

/* Builds and installs the set's raster. */
void world_rasterise(struct set *set);

/* The twins of the index's queries. `holders` must have room for every body. */
size_t scan_contains(const struct set *set, uint64_t mask, struct point p,
                     const struct body **holders);
struct hit scan_closest(const struct set *set, uint64_t mask, struct point p, double radius);

/* Fails unless the index agrees with both twins at each point. Returns the bodies that held any. */
size_t assert_index_matches_scan(const struct set *set, uint64_t mask, const struct point *points,
                                 size_t count, double radius);

#endif
