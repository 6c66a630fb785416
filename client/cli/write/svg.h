/* Draws bodies in world coordinates as SVG. */
#ifndef WRITE_SVG_H
#define WRITE_SVG_H

#include "cli.h"

#define LABEL_GRID 256

struct canvas {
    struct buffer *out;
    bool on_earth, flip_y, rounded;
    hitgrid_point min, max; /* On the Earth, max.x may be past 180. */
    bool wraps;
    hitgrid_point scale;
    double width, height;
    struct buffer ring, labels;
    bool thins_labels;
    bool labelled[LABEL_GRID][LABEL_GRID];
};

/*
 * First set the canvas's fields from `out` to `max`; `min` and `max` bound what will be drawn.
 * `margin` is a share of their size.
 */
void svg_begin(struct canvas *canvas, double width, double margin);
void svg_end(struct canvas *canvas);
void svg_free(struct canvas *canvas);

hitgrid_point svg_pixel(const struct canvas *canvas, hitgrid_point p);

/*
 * `shape` is encoded GeoJSON. The id picks the colour. The label, which may be empty, waits for
 * svg_labels.
 */
void svg_body(struct canvas *canvas, struct text shape, struct text id, struct text label,
              const char *classes);

/* Draws the waiting labels on top. Those that would cover earlier ones may have been left out. */
void svg_labels(struct canvas *canvas);

void svg_dot(struct canvas *canvas, hitgrid_point p, const char *classes);
void svg_line(struct canvas *canvas, hitgrid_point from, hitgrid_point to, const char *classes);

/* On the Earth the radius is in metres. */
void svg_circle(struct canvas *canvas, hitgrid_point centre, double radius, const char *classes);

/* Appends text so that XML reads it as text. */
void svg_escape(struct buffer *out, struct text text);

#endif
