/*
 * A Delaunay triangulation, by exact predicates. Four guards stand far around the points, so that
 * no set of them is a special case and each has triangles all round it.
 *
 * Triangle t has the edges 3t, 3t + 1 and 3t + 2, counter-clockwise.
 */
#ifndef GEOMETRY_VORONOI_DELAUNAY_H
#define GEOMETRY_VORONOI_DELAUNAY_H

#include "base/budget.h"
#include "geometry/core/orient.h"

#define NO_EDGE UINT32_MAX

struct vertex {
    struct point at; /* Scaled. */
    uint32_t origin; /* Its place among the points given. */
    uint32_t first;  /* The vertex that stands for all on its spot: itself, or another. */
};

struct delaunay {
    double scale;            /* A power of two. */
    struct vertex *vertices; /* Neighbours in space are near in the list. The guards come last. */
    uint32_t count;          /* Without the guards. */
    uint32_t edge_count;
    uint32_t *starts; /* The vertex at which each edge starts. */
    uint32_t *twins;  /* The same edge in the triangle on its other side. */
    uint32_t *spokes; /* An edge that starts at each vertex that is `first`. */
};

/*
 * No point in `bounds` is nearer to a guard than to any other. Points must be in them, or be
 * infinite to count as the first guard. False if memory or the budget ran out; free it either way.
 */
bool delaunay_build(struct delaunay *mesh, const struct point *points, size_t count,
                    struct box bounds, struct budget *budget);
void delaunay_free(struct delaunay *mesh);

/* Swaps the diagonal of the two triangles at an edge. The new one is delaunay_previous(edge). */
void delaunay_flip(struct delaunay *mesh, uint32_t edge);

static inline uint32_t delaunay_next(uint32_t edge)
{
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static inline uint32_t delaunay_previous(uint32_t edge)
{
    return edge % 3 == 0 ? edge + 2 : edge - 1;
}

/* The next edge from the same start, counter-clockwise. */
static inline uint32_t delaunay_turn(const struct delaunay *mesh, uint32_t edge)
{
    return mesh->twins[delaunay_previous(edge)];
}

static inline uint32_t delaunay_end(const struct delaunay *mesh, uint32_t edge)
{
    return mesh->starts[delaunay_next(edge)];
}

static inline struct point delaunay_point(const struct delaunay *mesh, uint32_t edge)
{
    return mesh->vertices[mesh->starts[edge]].at;
}

/* Whether the corner facing the edge lies in the circle of the triangle beyond it. */
static inline bool delaunay_should_flip(const struct delaunay *mesh, uint32_t edge)
{
    uint32_t twin = mesh->twins[edge];
    return twin != NO_EDGE && encircle(delaunay_point(mesh, twin), delaunay_point(mesh, edge),
                                       delaunay_point(mesh, delaunay_previous(twin)),
                                       delaunay_point(mesh, delaunay_previous(edge))) > 0;
}

#endif
