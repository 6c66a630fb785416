/*
 * Cuts paths that run round the globe at the antimeridian, and draws the pieces within ±180.
 * Set `sketch` and zero the rest. Running out of memory shows in the sketch.
 */
#ifndef GEOMETRY_EARTH_CUTTER_H
#define GEOMETRY_EARTH_CUTTER_H

#include "geometry/core/sketch.h"

struct cutter {
    struct sketch *sketch;

    struct point *points;
    struct piece *pieces;
    struct passage *passages;
    size_t point_count, point_capacity;
    size_t piece_count, piece_capacity;
    size_t passage_count, passage_capacity;
    size_t first_piece; /* Of the path being drawn. */
    long lap;
};

/* The path goes on to the longitude p.x + 360 × lap. */
void cutter_vertex(struct cutter *cutter, struct point p, long lap);

void cutter_end_line(struct cutter *cutter);

/* A ring's last vertex must be its first, in any lap. */
void cutter_end_ring(struct cutter *cutter);

/* Draws the rings so far as one even-odd polygon, closed along the antimeridian and the poles. */
void cutter_end_polygon(struct cutter *cutter, bool holds_south_pole);

void cutter_free(struct cutter *cutter);

#endif
