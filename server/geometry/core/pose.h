/* Where a shape is: turned about its origin, then shifted. */
#ifndef GEOMETRY_CORE_POSE_H
#define GEOMETRY_CORE_POSE_H

#include "geometry/core/point.h"

struct pose {
    struct point position;
    double cosine, sine;
};

static const struct pose pose_none = {.cosine = 1};

static inline struct pose pose_of(struct point position, double angle)
{
    return (struct pose){position, cos(angle), sin(angle)};
}

static inline bool pose_is_turned(const struct pose *pose)
{
    return pose->sine != 0 || pose->cosine != 1;
}

/* With such a pose, the transforms below cause no rounding. */
static inline bool pose_is_identity(const struct pose *pose)
{
    return !pose_is_turned(pose) && pose->position.x == 0 && pose->position.y == 0;
}

static inline struct point pose_turn(const struct pose *pose, struct point local)
{
    return (struct point){pose->cosine * local.x - pose->sine * local.y,
                          pose->sine * local.x + pose->cosine * local.y};
}

static inline struct point pose_to_world(const struct pose *pose, struct point local)
{
    return point_add(pose_turn(pose, local), pose->position);
}

static inline struct point pose_to_local(const struct pose *pose, struct point world)
{
    struct point offset = point_sub(world, pose->position);
    return (struct point){pose->cosine * offset.x + pose->sine * offset.y,
                          pose->cosine * offset.y - pose->sine * offset.x};
}

#endif
