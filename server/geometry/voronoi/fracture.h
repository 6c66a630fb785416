/* Breaks a solid in the plane into convex shards, along the Voronoi cells of some sites. */
#ifndef GEOMETRY_VORONOI_FRACTURE_H
#define GEOMETRY_VORONOI_FRACTURE_H

#include "geometry/core/shape.h"

struct shard {
    const struct point *ring; /* About the centroid, counter-clockwise, and not closed. */
    size_t count;
    struct point centroid;
    double area;
};

/* Points are in world coordinates. */
struct fracture {
    struct solid solid;
    struct point *sites; /* With `draw_sites`, room for random sites. Overwritten either way. */
    size_t site_count;
    bool draw_sites, has_impact;
    uint64_t seed;
    struct point impact;
    size_t most_shard_vertices, most_vertices;
    bool (*visit)(struct fracture *fracture, const struct shard *shard); /* False stops it. */
};

enum fracture_result {
    FRACTURE_DONE,
    FRACTURE_NO_AREA,
    FRACTURE_TOO_LARGE, /* Its outline would have more than `most_vertices`. */
    FRACTURE_STOPPED    /* By the visitor, the budget or lack of memory. */
};

enum fracture_result fracture_run(struct fracture *fracture, struct budget *budget);

#endif
