/* Makes bodies for tests, and answers queries by looking at every edge of every body. */
#ifndef UNIT_WORLD_H
#define UNIT_WORLD_H

#include "geometry/core/shape_builder.h"
#include "sets/query.h"
#include "tests/support/random.h"

/* Takes the builder's shape, if it has any paths. */
struct body *world_body(uint64_t id, struct shape_builder *builder, struct point position,
                        double angle);

void world_ring(struct shape_builder *builder, const struct point *vertices, size_t count,
                bool first);

/* Builds and installs the set's raster. */
void world_rasterise(struct set *set);

/* The twins of the index's queries. `holders` must have room for every body. */
size_t scan_contains(const struct set *set, uint64_t mask, struct point p,
                     const struct body **holders);
struct hit scan_closest(const struct set *set, uint64_t mask, struct point p, double radius);
struct nearest scan_body(const struct body *body, struct point p);

void assert_same_hit(struct hit actual, struct hit expected, struct point p);

/* Fails unless the index agrees with both twins at each point. Returns the bodies that held any. */
size_t assert_index_matches_scan(const struct set *set, uint64_t mask, const struct point *points,
                                 size_t count, double radius);

/* Likewise for the other queries. Each returns how much it found. */
size_t assert_within_matches_scan(const struct query *query, struct point p, double radius);
size_t assert_overlaps_match_scan(const struct query *query, struct solid solid);
size_t assert_collisions_match_scan(const struct query *query);
bool assert_raycast_matches_scan(const struct query *query, struct point from, struct point to);

#endif
