/* Takes a file's shape through --swap, --scale and --flip-y, and surveys it on the way. */
#ifndef LOAD_RESHAPE_H
#define LOAD_RESHAPE_H

#include "cli.h"

struct transform {
    bool swap, flip_y;
    double scale;
};

struct survey {
    bool is_placed; /* A point or a circle: `position` is its centre. */
    hitgrid_point position;
    double radius; /* Of such a circle; negative for a point. */
    bool outside;  /* Of the range of longitude and latitude; then this is where: */
    hitgrid_point stray;
    bool only_as_written; /* Some x is past ±90, so it is no latitude. */
    bool never_degrees;   /* Not even if x and y changed places. */
    double long_edge;     /* The least span in x over 180 and under 360, within ±180; or 0. */
};

enum exit_status transform_read(const struct cli *cli, struct transform *transform);

/* What is no shape is copied as it is, for the server to say what is wrong with it. */
struct survey reshape(struct text shape, const struct transform *transform, struct buffer *out);

/* Counts the values in an encoded value, and raises `deepest` if it goes deeper than that. */
size_t weigh_value(struct text value, size_t *deepest);

#endif
