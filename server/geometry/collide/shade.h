/*
 * Which directions to a target are not yet known to be blocked. Most targets that are hidden lie
 * wholly in the shadows of a few edges, and most others are seen through the first gap between
 * them. This finds that out with no rays and no sorting. It never closes a direction that is open.
 */
#ifndef GEOMETRY_COLLIDE_SHADE_H
#define GEOMETRY_COLLIDE_SHADE_H

#include "geometry/core/shape.h"

/* A narrower sector may be only the rounding between two tiles. */
#define LEAST_SEEN_ANGLE 1e-10
#define MOST_GAPS 8

/* A field of view: the directions up to `half_width` radians from `facing`, of length 1. */
struct field_of_view {
    struct point facing;
    double half_width;
    struct point side; /* The direction of its left side, for one who faces along x. */
};

/* How far the end of `way` is inside the line of the field's nearer side. Below 0 if it is outside.
 */
static inline double field_depth(struct field_of_view field, struct point way)
{
    return point_cross(
        (struct point){point_dot(field.facing, way), fabs(point_cross(field.facing, way))},
        field.side);
}

struct shade {
    bool is_aimed;           /* Otherwise it knows nothing: the target is too near, or too small. */
    struct pose frame;       /* From the eye, with x towards the centre of the target's circle. */
    double distance, radius; /* Of that circle. */
    double widest;           /* No gap has a greater slope. */
    struct opening {
        double low, high; /* Slopes in the frame. */
    } gaps[MOST_GAPS];
    size_t count;
};

/* Starts with the directions in which the circle is within reach and in the field. */
void shade_aim(struct shade *shade, struct point eye, double reach, struct field_of_view field,
               struct circle target);

/* Takes away the shadow of cover that does not hold the eye. */
void shade_cast(struct shade *shade, struct solid cover, struct budget *budget);

/* Likewise most of that of a solid_is_box, and quicker. The box may hold the eye, and then casts
 * none. */
void shade_cast_box(struct shade *shade, struct solid cover);

static inline bool shade_hides_all(const struct shade *shade)
{
    return shade->is_aimed && shade->count == 0;
}

/* The direction through the middle of a gap. */
static inline struct point shade_gap_direction(const struct shade *shade, size_t gap)
{
    double slope = (shade->gaps[gap].low + shade->gaps[gap].high) / 2;
    return pose_turn(&shade->frame, point_unit((struct point){1, slope}));
}

#endif
