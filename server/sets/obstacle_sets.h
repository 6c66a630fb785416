/* The bodies of some sets, as obstacles; and rays among them. */
#ifndef SETS_OBSTACLE_SETS_H
#define SETS_OBSTACLE_SETS_H

#include "geometry/collide/obstacles.h"
#include "sets/draft_poses.h"
#include "sets/query.h"

/* A query's own set, and those that it may list besides. */
#define MOST_OBSTACLE_SETS 65
#define PREPARED_SETS 2

/* An obstacle's owner is its body, and its group is the index of its query. */
struct obstacle_sets {
    struct obstacles obstacles;
    const struct query *queries; /* One for each set, with its filter. */
    size_t count;
    const struct draft_poses *drafts; /* If set, they stand in for the poses */
    size_t drafted_group;             /* of this set. */
    const struct body *mover;         /* If set, it is no obstacle. */
    /* For each of the first sets, NULL or the candidates for `expected`. They serve the searches
     * that lie within that; those of a sweep, only one. */
    struct candidates *candidates[PREPARED_SETS];
    struct course expected;
};

struct obstacle_sets obstacle_sets_of(const struct query *queries, size_t count,
                                      struct budget *budget);

static inline struct obstacle obstacle_of(const struct body *body, size_t group)
{
    return (struct obstacle){body_solid(body), body, group, body->mask};
}

/* The first hit in any of the sets. `candidates` are for the first set. */
struct ray_hit obstacle_sets_raycast(struct obstacle_sets *sets, const struct ray *ray,
                                     struct candidates *candidates, bool skips_inside);

/* All zero is empty. Free `hits` when done. */
struct ray_hits {
    struct ray_hit *hits;
    size_t count, capacity;
};

/* Replaces what the list has with each body's first hit, by distance and then id. */
void obstacle_sets_pierce(struct obstacle_sets *sets, const struct ray *ray, bool skips_inside,
                          size_t limit, struct ray_hits *list);

#endif
