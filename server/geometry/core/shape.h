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
    uint32_t first, count; /* Its range in the shape's vertices; two at least. */
    uint32_t polygon;      /* For a ring, the index of its polygon's first path; else NO_POLYGON. */
    bool hole;
    bool box; /* A ring that was given by two corners. */
    double radius;
};

/*
 * The GeoJSON structure that the shape was put with, parents before their members, so that `get`
 * can give it back. Queries do not read these.
 */
struct shape_node {
    enum shape_type type;
    uint32_t members;
};

/* What a shape on the Earth has besides its coordinates. See earth/earth_shape.h. */
struct earth_shape {
    /*
     * The chart: this shape cut at the antimeridian, so that flat geometry works on it. Circles are
     * only their centres there, and capsules their routes. NULL if the shape can serve as its own
     * chart.
     */
    struct shape *chart;
    struct box span; /* The chart's bounds; min.x is above max.x across the antimeridian. */
    double girth;    /* The largest radius of its circles and capsules, in metres. */
    double radii[];  /* If the shape has corridors: the radius of each of the chart's paths. */
};

/*
 * One allocation: this header, then the paths, the vertices, the nodes, and its mass properties if
 * centroid_is_kept.
 */
struct shape {
    struct edge_tree *edge_tree; /* NULL in a shape small enough to scan. */
    struct earth_shape *earth;   /* Only on the Earth. */
    struct circle circle;        /* The bounding circle, to within rounding. */
    uint32_t path_count, vertex_count;
    uint32_t position_count; /* Vertices as a user counts them. */
    uint32_t node_count;
    bool is_round : 1; /* One point or circle. */
    bool is_box : 1; /* One rectangle along the axes. Its vertices 0 and 2 are opposite corners. */
    bool has_corridors : 1; /* It is on the Earth, and has a capsule that is no circle. */
    bool only_polygons : 1;
    bool only_lines : 1;      /* Points count as lines; round parts do not. */
    atomic_uint other_owners; /* The reference count, less one: copies of a body share its shape. */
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

static inline bool path_is_point(const struct shape *shape, const struct path *path)
{
    const struct point *run = shape_vertices(shape) + path->first;
    return path->polygon == NO_POLYGON && path->count == 2 && point_equal(run[0], run[1]);
}

/* A shape placed in the world by a pose. */
struct solid {
    const struct shape *shape;
    const struct pose *pose;
};

/* The shape of a body that was given none: one point, at the origin. */
extern const struct shape *const shape_origin;

/* The bounding circle, in world coordinates. */
static inline struct circle solid_circle(struct solid solid)
{
    /* The centre may be near zero in the world and still carry the rounding of large terms. */
    struct circle local = solid.shape->circle;
    return (struct circle){pose_to_world(solid.pose, local.centre),
                           local.radius + ROUNDING_SLACK * point_magnitude(local.centre)};
}

static inline bool solid_is_box(struct solid solid)
{
    return solid.shape->is_box && !pose_is_turned(solid.pose);
}

/* For such a solid: the box, in world coordinates. */
static inline struct box solid_box(struct solid solid)
{
    const struct point *ring = shape_vertices(solid.shape);
    return box_of(point_add(ring[0], solid.pose->position),
                  point_add(ring[2], solid.pose->position));
}

/* A quick test before shape_holds: false if p is outside the bounding circle. */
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

/* Just its paths, in world coordinates. Free it with mem_free. NULL if out of memory. */
struct shape *shape_paths_in_world(struct solid solid);

/* The bounds of some vertices of a path, with its radius. */
struct box shape_run_bounds(const struct point *run, size_t count, double radius);

/* Tight bounds in world coordinates. */
struct box shape_bounds(const struct shape *shape, const struct pose *pose, struct budget *budget);

/*
 * Point in polygon: the even-odd rule within each polygon, the union over all parts, boundary
 * included.
 */
bool shape_holds(const struct shape *shape, struct point p, struct budget *budget);

/* The nearest point of the shape: p itself if it is inside. False if farther than `radius`. */
bool shape_nearest(const struct shape *shape, struct point p, double radius, struct nearest *found,
                   struct budget *budget);

/* Likewise the nearest point on the boundary of any part, also from inside. */
bool shape_surface(const struct shape *shape, struct point p, double radius, struct nearest *found,
                   struct budget *budget);

#endif
