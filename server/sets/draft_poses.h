/*
 * New poses of some of a set's bodies that have not been written yet, so that the later steps of a
 * `slide` can meet them. The set must not change meanwhile.
 *
 * While no body has gone farther than the smallest is wide, the set's own index finds them all,
 * with a search that is wider by `drift`. After that they get an index of their own.
 */
#ifndef SETS_DRAFT_POSES_H
#define SETS_DRAFT_POSES_H

#include "sets/set.h"

struct draft_pose {
    struct pose pose;
    double angle;
    const struct body *body;
};

struct draft_poses {
    struct draft_pose *each;
    uint32_t count;
    uint32_t *places; /* Open addressing by item: 1 + a place in `each`, or 0. */
    unsigned shift;
    double drift, least_radius;
    struct slots slots; /* By the place in `each`. Empty, or complete. */
};

/* False if out of memory. Free them even so. */
bool draft_poses_begin(struct draft_poses *poses, size_t most);
void draft_poses_free(struct draft_poses *poses);

static inline uint32_t *draft_poses_place(const struct draft_poses *poses, const struct body *body)
{
    uint32_t mask = UINT32_MAX >> poses->shift;
    uint32_t at = body->item * UINT32_C(2654435769) >> poses->shift;
    while (poses->places[at] && poses->each[poses->places[at] - 1].body != body)
        at = (at + 1) & mask;
    return &poses->places[at];
}

/* NULL if the body is where the set has it. */
static inline const struct draft_pose *draft_poses_find(const struct draft_poses *poses,
                                                        const struct body *body)
{
    uint32_t place = *draft_poses_place(poses, body);
    return place ? &poses->each[place - 1] : NULL;
}

/* Keeps that pose, but at this position. False if out of memory. */
bool draft_poses_put(struct draft_poses *poses, const struct draft_pose *pose,
                     struct point position);

#endif
