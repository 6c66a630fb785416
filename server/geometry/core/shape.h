/*
 * A shape in its own coordinates. It never changes once built, so any thread may read it.
 *
 * Every kind of shape is a list of paths. A point is a path with its vertex twice, a circle or
 * capsule is a path with a radius, and a polygon is one closed path for each ring.
 */
#ifndef GEOMETRY_CORE_SHAPE_H
#define GEOMETRY_CORE_SHAPE_H

#include <stdint.h>

#include "base/budget.h"
#include "geometry/core/edge.h"
#include "geometry/core/pose.h"

#define NO_POLYGON UINT32_MAX

enum shape_type {
    SHAPE_POINT,
    SHAPE_MULTI_POINT,
    SHAPE_LINE,
    SHAPE_MULTI_LINE,
    SHAPE_POLYGON,
    SHAPE_MULTI_POLYGON,
    SHAPE_COLLECTION,
    SHAPE_CIRCLE,
    SHAPE_CAPSULE,
    SHAPE_BOX
};

struct path {
    uint32_t first, count; /* Vertices; two at least. */
    uint32_t polygon;      /* For a ring, the number of its polygon's first path. */
    bool hole;
    bool box; /* A ring that was given by two corners. */
    double radius;
};

/* How the paths were grouped when they were put, parents first. Queries do not read these. */
struct shape_node {
    enum shape_type type;
    uint32_t members;
};

/* What a shape on the Earth has besides its coordinates. See earth/earth_shape.h. */
struct earth_shape {
    /* Cut at the antimeridian, with only the centres of circles. NULL if the shape is so already.
     */
    struct shape *chart;
    struct box span; /* Of the chart; min.x is above max.x across the antimeridian. */
    double girth;    /* The largest radius. */
};

/* One block: this header, then the paths, the vertices, the nodes, and perhaps its weight. */
struct shape {
    struct edge_tree *edge_tree; /* NULL in a shape small enough to scan. */
    struct earth_shape *earth;   /* Only on the Earth. */
    struct circle circle;        /* Bounds the shape, but for rounding. */
    uint32_t path_count, vertex_count;
    uint32_t position_count; /* Vertices as a user counts them. */
    unsigned node_count : 31;
    bool only_polygons : 1;
    atomic_uint other_owners; /* Copies of its body. It is freed with the last owner. */
    struct path paths[];
};

static inline const struct point *shape_vertices(const struct shape *shape)
{
    return (const struct point *)(shape->paths + shape->path_count);
}

static inline const struct shape_node *shape_nodes(const struct shape *shape)
{
    return (const struct shape_node *)(shape_vertices(shape) + shape->vertex_count);
}

/* How many paths, from ring `first` on, make up its polygon. */
static inline uint32_t shape_ring_count(const struct shape *shape, uint32_t first)
{
    uint32_t end = first;
    while (end < shape->path_count && shape->paths[end].polygon == first)
        end++;
    return end - first;
}

/* A shape where it lies. */
struct solid {
    const struct shape *shape;
    const struct pose *pose;
};

/* One point, at the origin. */
extern const struct shape *const shape_origin;

/* In world coordinates. */
static inline struct circle solid_circle(struct solid solid)
{
    /* The centre may be near zero in the world and still carry the rounding of large terms. */
    struct circle local = solid.shape->circle;
    return (struct circle){pose_to_world(solid.pose, local.centre),
                           local.radius + ROUNDING_SLACK * point_magnitude(local.centre)};
}

/* A quick test before shape_holds. */
static inline bool shape_may_hold(const struct shape *shape, struct point p)
{
    struct point offset = point_sub(p, shape->circle.centre);
    double near = shape->circle.radius * (1 + ROUNDING_SLACK);
    return point_dot(offset, offset) <= near * near;
}

/* Adds an owner, who must call shape_free too. NULL is ignored by both. */
void shape_share(struct shape *shape);
void shape_free(struct shape *shape);
size_t shape_bytes(const struct shape *shape);

/* The bounds of some vertices of a path, with its radius. */
struct box shape_run_bounds(const struct point *run, size_t count, double radius);

/* Tight bounds in world coordinates. */
struct box shape_bounds(const struct shape *shape, const struct pose *pose, struct budget *budget);

/* Even-odd within each polygon, the union over all parts, boundary included. */
bool shape_holds(const struct shape *shape, struct point p, struct budget *budget);

/* The nearest point of the shape: p itself if it is inside. False if farther than `radius`. */
bool shape_nearest(const struct shape *shape, struct point p, double radius, struct nearest *found,
                   struct budget *budget);

/* Likewise the nearest point on the boundary of any part, also from inside. */
bool shape_surface(const struct shape *shape, struct point p, double radius, struct nearest *found,
                   struct budget *budget);

#endif
