/*
 * The Minkowski difference of an obstacle's edge and a convex mover: all the shifts of the mover
 * that make the two meet. It is a convex polygon grown by a radius, so a sweep is a ray cast at it,
 * and a depth is a distance to its border.
 *
 * Only what goes deeper into it than a tolerance is an overlap. So a mover that glides along a row
 * of tiles is stopped by none of their corners, whatever the rounding.
 */
#ifndef GEOMETRY_COLLIDE_MINKOWSKI_H
#define GEOMETRY_COLLIDE_MINKOWSKI_H

#include "geometry/collide/hull.h"
#include "geometry/collide/obstacles.h"

/*
 * A point or a segment is given a radius of this many tolerances. It then has a side of a line to
 * be on, and cannot slip between two bodies that touch.
 */
#define LEAST_RADIUS 32

/* A convex shape at one place among obstacles. */
struct mover {
    const struct hull *hull;
    struct point origin;
    double skin;  /* It counts as larger by this much. */
    double scale; /* The size of its coordinates where it set out. */
    struct obstacles *obstacles;
    double sunk; /* It is wedged this deep, so a cast passes what it would go no deeper into. */
};

static inline struct mover mover_at(const struct hull *hull, struct point origin,
                                    struct obstacles *obstacles)
{
    obstacles->largest_scale = 0;
    return (struct mover){
        .hull = hull, .origin = origin, .scale = point_magnitude(origin), .obstacles = obstacles};
}

/*
 * A thin mover's radius must be the same for all edges, or a flat floor would have steps. So its
 * scale must be that of the largest. Call this after working something out: if it returns true, it
 * has raised the scale, and the work must be done again.
 */
bool mover_rescale(struct mover *mover);

/* For its distances to an edge of this scale. */
static inline double mover_tolerance(const struct mover *mover, double scale)
{
    const struct circle circle = mover->hull->circle;
    return CONTACT_TOLERANCE * (greater(scale, mover->scale) + point_magnitude(circle.centre) +
                                2 * (circle.radius + mover->skin));
}

/* All that it may touch as it is shifted by `way`. */
static inline struct swath mover_swath(const struct mover *mover, struct point way)
{
    return swath_along(point_add(mover->origin, mover->hull->circle.centre), way,
                       mover->hull->circle.radius + mover->skin);
}

struct minkowski {
    size_t count;
    double radius;
    double padding;   /* What was added to the radius of a thin mover. */
    double tolerance; /* For all distances to it. */
    struct face faces[MOST_HULL_VERTICES + 2];
};

void minkowski_of(struct minkowski *difference, const struct mover *mover,
                  const struct obstacle_edge *edge);

/* Whether it has corners, apart from a rounding too small to see. */
static inline bool minkowski_is_sharp(const struct minkowski *difference)
{
    return difference->radius <= LEAST_RADIUS * difference->tolerance;
}

/* A mover that is this near to a face of it is in contact with that face. */
static inline double minkowski_nearness(const struct minkowski *difference)
{
    return 8 * difference->tolerance + 3 * difference->padding;
}

/* How far a shift is inside, or below 0 outside; and the outward normal where the border is
 * nearest. */
struct penetration {
    double depth;
    struct point normal;
};

struct penetration minkowski_depth(const struct minkowski *difference, struct point shift);

/* Whether the mover, not shifted, lies on this face. `along` is how far from its start. */
bool minkowski_on_face(const struct minkowski *difference, const struct face *face, double *along);

/* Where an endless line through 0 goes in, in multiples of its `way`. It may be below 0. */
struct line_entry {
    double share; /* Infinite if it misses. */
    struct point normal;
};

/* For a line through `from`, and a convex polygon that is grown by a radius above 0. */
struct line_entry rounded_entry(const struct face *faces, size_t count, double radius,
                                struct point from, struct point way, struct point direction);

/* For the difference made smaller all round by `inset`. `direction` is `way` at length 1. */
struct line_entry minkowski_entry(const struct minkowski *difference, double inset,
                                  struct point way, struct point direction);

/* Where a mover and an edge would touch if it were shifted along a normal until it just did. */
struct patch {
    double depth;      /* That shift. */
    double height;     /* Of the patch along the normal, from the mover's origin; */
    double start, end; /* and its extent along point_left(normal). Start is above end for none. */
};

struct patch patch_of(const struct mover *mover, const struct obstacle_edge *edge,
                      struct point normal, double tolerance);

/* The point in the world that is a share of the way along it. */
struct point patch_point(const struct mover *mover, struct patch patch, struct point normal,
                         double share);

#endif
