/*
 * Cuts paths that run round the globe at the antimeridian, and draws the pieces within ±180.
 * Set `builder` and zero the rest. Running out of memory shows in the builder.
 */
#ifndef GEOMETRY_EARTH_ANTIMERIDIAN_H
#define GEOMETRY_EARTH_ANTIMERIDIAN_H

#include "geometry/core/shape_builder.h"

struct antimeridian_cutter {
    struct shape_builder *builder;

    struct point *points;
    struct piece *pieces;
    struct passage *passages;
    size_t point_count, point_capacity;
    size_t piece_count, piece_capacity;
    size_t passage_count, passage_capacity;
    size_t first_piece; /* Of the path being drawn. */
    long lap;
};

/* Adds a vertex at longitude p.x + 360 × lap. `lap` counts whole turns eastward round the globe. */
void cutter_vertex(struct antimeridian_cutter *cutter, struct point p, long lap);

void cutter_end_line(struct antimeridian_cutter *cutter);

/* A ring's last vertex must be its first, in any lap. */
void cutter_end_ring(struct antimeridian_cutter *cutter);

/* Draws the rings so far as one even-odd polygon, closed along the antimeridian and the poles. */
void cutter_end_polygon(struct antimeridian_cutter *cutter, bool holds_south_pole);

void cutter_free(struct antimeridian_cutter *cutter);

#endif
