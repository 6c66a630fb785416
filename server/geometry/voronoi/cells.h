/* The Voronoi cells of some sites, cut to a region, one at a time. */
#ifndef GEOMETRY_VORONOI_CELLS_H
#define GEOMETRY_VORONOI_CELLS_H

#include "geometry/overlay/overlay.h"
#include "geometry/voronoi/diagram.h"

/* It must not move once begun. */
struct cells {
    const struct space *space;
    double range;           /* If above 0, how far a cell may reach from its site. */
    struct overlay overlay; /* Its `failed` and `too_large` are those of all this. */
    struct shape *region;
    struct box bounds; /* Of the region. */
    const struct point *sites;
    struct diagram diagram;
    struct shape_builder builder;
    struct arc_tracer tracer;
};

/* Round parts of the clip get `corners`. False if it has no area, or on failure. Free it anyway. */
bool cells_begin(struct cells *cells, const struct space *space, struct solid clip, int corners,
                 size_t most_vertices, struct budget *budget);

/* Borrows the sites, of which there must be one at least. It may be called again with others. */
bool cells_divide(struct cells *cells, const struct point *sites, size_t count);

/* Cells are numbered so that neighbours are near each other. Returns the place of one's site. */
static inline size_t cells_site(const struct cells *cells, size_t cell)
{
    return cells->diagram.mesh.vertices[cell].origin;
}

/* Of the sites on one spot, whether this is the one that stands for them. In the plane only. */
static inline bool cells_is_first(const struct cells *cells, size_t cell)
{
    return cells->diagram.mesh.vertices[cell].first == cell;
}

/* For the caller to free. NULL if nothing is left of it, or on failure. */
struct shape *cells_shape(struct cells *cells, size_t cell);

/* False likewise. */
bool cells_centroid(struct cells *cells, size_t cell, struct point *centroid);

void cells_free(struct cells *cells);

#endif
