#include "write/svg.h"

#include <math.h>

#include "encoded.h"

#define EARTH_RADIUS 6371008.8
#define DEGREE (M_PI / 180)
#define FONT_PIXELS 11
#define LETTER_PIXELS 6.2
#define FINEST_PIXELS 0.3
#define CIRCLE_CORNERS 72

static const char style[] =
    "<style>\n"
    "path,circle{stroke-linejoin:round;stroke-linecap:round}\n"
    ".area{stroke:#33404d;stroke-width:.6;fill-rule:evenodd;fill-opacity:.85}\n"
    ".over .area{fill-opacity:.45}\n"
    ".round{stroke:#fff;stroke-width:1.2;fill-opacity:1}\n"
    ".line{fill:none;stroke:#33404d;stroke-width:1.5}\n"
    ".point,.site{fill:#22303c;stroke:#fff;stroke-width:.5}\n"
    ".centroid{fill:#fff;stroke:#22303c}\n"
    ".bound{fill:none;stroke:#22303c;stroke-opacity:.55;stroke-dasharray:4 3}\n"
    ".hit .area,.hit .line,.hit .point{stroke:#d7263d;stroke-width:2.5}\n"
    ".query{fill:#d7263d;stroke:#fff}\n"
    ".answer{fill:none;stroke:#d7263d;stroke-width:1.5}\n"
    "text{font:11px sans-serif;text-anchor:middle;fill:#16202a}\n"
    "</style>\n";

static const char *const colours[] = {"#8ecae6", "#a7d7a0", "#ffd58a", "#f4a6a0",
                                      "#c3b1e1", "#86d5c4", "#f7bfd8", "#d9e08c",
                                      "#9fb6ec", "#f6b98a", "#b9e2ee", "#d5c3a5"};

void svg_begin(struct canvas *canvas, double width, double margin)
{
    double squeeze =
        canvas->on_earth ? fmax(0.1, cos((canvas->min.y + canvas->max.y) / 2 * DEGREE)) : 1;
    hitgrid_point size = {(canvas->max.x - canvas->min.x) * squeeze, canvas->max.y - canvas->min.y};
    double side = fmax(size.x, size.y) > 0 ? fmax(size.x, size.y) : 1;
    hitgrid_point framed = {fmax(size.x, side / 5) + 2 * margin * side,
                            fmax(size.y, side / 5) + 2 * margin * side};
    double scale = width / fmax(framed.x, framed.y);
    canvas->wraps = canvas->on_earth && canvas->max.x > 180;
    canvas->scale = hitgrid_xy(scale * squeeze, canvas->flip_y ? scale : -scale);
    canvas->width = round(framed.x * scale);
    canvas->height = round(framed.y * scale);
    buffer_printf(canvas->out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
                  "viewBox=\"0 0 %.0f %.0f\">\n%s"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#fbfaf7\"/>\n",
                  canvas->width, canvas->height, canvas->width, canvas->height, style);
}

void svg_end(struct canvas *canvas)
{
    svg_labels(canvas);
    buffer_printf(canvas->out, "</svg>\n");
}

void svg_free(struct canvas *canvas)
{
    buffer_free(&canvas->ring);
    buffer_free(&canvas->labels);
}

static hitgrid_point project(const struct canvas *canvas, hitgrid_point p)
{
    return hitgrid_xy(
        canvas->width / 2 + (p.x - (canvas->min.x + canvas->max.x) / 2) * canvas->scale.x,
        canvas->height / 2 + (p.y - (canvas->min.y + canvas->max.y) / 2) * canvas->scale.y);
}

/*
 * What to add to a longitude to bring it nearest to the middle of a view across the antimeridian.
 */
static double lap_of(const struct canvas *canvas, double x)
{
    return canvas->wraps ? 360 * round(((canvas->min.x + canvas->max.x) / 2 - x) / 360) : 0;
}

hitgrid_point svg_pixel(const struct canvas *canvas, hitgrid_point p)
{
    return project(canvas, hitgrid_xy(p.x + lap_of(canvas, p.x), p.y));
}

void svg_escape(struct buffer *out, struct text text)
{
    for (size_t i = 0; i < text.size; i++) {
        const char *at = text.bytes + i;
        bool is_no_character =
            text.size - i >= 3 && memcmp(at, "\xef\xbf", 2) == 0 && (unsigned char)at[2] >= 0xbe;
        if (is_no_character || (unsigned char)*at < ' ')
            buffer_printf(out, "%s", *at == '\n' || *at == '\t' ? " " : "\xef\xbf\xbd");
        else if (strchr("<>&\"'", *at))
            buffer_printf(out, "&#%d;", *at);
        else
            buffer_append(out, at, 1);
        i += is_no_character ? 2 : 0;
    }
}

static void add_pixel(struct buffer *out, const char *command, hitgrid_point p)
{
    buffer_printf(out, "%s%.1f %.1f", command, p.x, p.y);
}

static void draw_dot(struct canvas *canvas, hitgrid_point pixel, const char *classes)
{
    buffer_printf(canvas->out, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"%s\"/>", classes,
                  pixel.x, pixel.y,
                  strcmp(classes, "query") == 0 ? "5"
                  : canvas->thins_labels        ? "2"
                                                : "3");
}

void svg_dot(struct canvas *canvas, hitgrid_point p, const char *classes)
{
    draw_dot(canvas, svg_pixel(canvas, p), classes);
    buffer_append(canvas->out, "\n", 1);
}

void svg_line(struct canvas *canvas, hitgrid_point from, hitgrid_point to, const char *classes)
{
    buffer_printf(canvas->out, "<path class=\"%s\" d=\"", classes);
    add_pixel(canvas->out, "M", svg_pixel(canvas, from));
    add_pixel(canvas->out, "L", svg_pixel(canvas, to));
    buffer_printf(canvas->out, "\"/>\n");
}

void svg_circle(struct canvas *canvas, hitgrid_point centre, double radius, const char *classes)
{
    hitgrid_point pixel = svg_pixel(canvas, centre);
    if (!canvas->on_earth) {
        buffer_printf(canvas->out, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"/>\n",
                      classes, pixel.x, pixel.y, radius * canvas->scale.x);
        return;
    }
    double angle = fmin(radius / EARTH_RADIUS, M_PI);
    double latitude = centre.y * DEGREE;
    double last = INFINITY;
    buffer_printf(canvas->out, "<path class=\"%s\" d=\"", classes);
    for (int i = 0; i <= CIRCLE_CORNERS; i++) {
        double bearing = 2 * M_PI * i / CIRCLE_CORNERS;
        double height = sin(latitude) * cos(angle) + cos(latitude) * sin(angle) * cos(bearing);
        double east =
            atan2(sin(bearing) * sin(angle) * cos(latitude), cos(angle) - sin(latitude) * height) /
            DEGREE;
        hitgrid_point p = {centre.x + lap_of(canvas, centre.x) + east,
                           asin(fmax(-1, fmin(1, height))) / DEGREE};
        add_pixel(canvas->out, fabs(east - last) > 180 ? "M" : "L", project(canvas, p));
        last = east;
    }
    buffer_printf(canvas->out, "\"/>\n");
}

/* Where a body's label goes: the middle of its largest part. */
struct anchor {
    hitgrid_point pixel;
    double area;
    bool is_set;
};

/* Into canvas->ring, without what could not be seen. Returns how many there are. */
static size_t read_run(struct canvas *canvas, struct text positions)
{
    struct items items = encoded_elements(positions);
    hitgrid_point last = {INFINITY, INFINITY};
    double lap = NAN;
    canvas->ring.size = 0;
    while (items.left > 0) {
        hitgrid_point p = {0};
        encoded_xy(items_next(&items), &p.x, &p.y);
        lap = isnan(lap) ? lap_of(canvas, p.x) : lap;
        p = project(canvas, hitgrid_xy(p.x + lap, p.y));
        if (fabs(p.x - last.x) + fabs(p.y - last.y) >= FINEST_PIXELS || items.left == 0) {
            buffer_append(&canvas->ring, &p, sizeof p);
            last = p;
        }
    }
    return canvas->ring.size / sizeof last;
}

static hitgrid_point midpoint(hitgrid_point a, hitgrid_point b)
{
    return hitgrid_xy((a.x + b.x) / 2, (a.y + b.y) / 2);
}

static void consider(struct anchor *anchor, const hitgrid_point *run, size_t count, bool closed)
{
    hitgrid_point sum = {0};
    double area = 0;
    for (size_t i = 1; closed && i + 1 < count; i++) {
        double piece = (run[i].x - run->x) * (run[i + 1].y - run->y) -
                       (run[i + 1].x - run->x) * (run[i].y - run->y);
        sum = hitgrid_xy(sum.x + piece * (run->x + run[i].x + run[i + 1].x),
                         sum.y + piece * (run->y + run[i].y + run[i + 1].y));
        area += piece;
    }
    if (fabs(area) > anchor->area + 1)
        *anchor = (struct anchor){{sum.x / area / 3, sum.y / area / 3}, fabs(area), true};
    else if (!anchor->is_set)
        *anchor = (struct anchor){midpoint(run[(count - 1) / 2], run[count / 2]), 0, true};
}

static void add_run(struct canvas *canvas, struct text positions, bool closed,
                    struct anchor *anchor)
{
    size_t count = read_run(canvas, positions);
    const hitgrid_point *run = (const hitgrid_point *)(void *)canvas->ring.data;
    if (count == 0)
        return;
    consider(anchor, run, count, closed);
    bool curves = closed && canvas->rounded && count > 3;
    add_pixel(canvas->out, "M", curves ? midpoint(run[count - 2], run[0]) : run[0]);
    for (size_t i = 0; i + 1 < count; i++) {
        if (curves)
            add_pixel(canvas->out, "Q", run[i]);
        add_pixel(canvas->out, curves ? " " : "L",
                  curves ? midpoint(run[i], run[i + 1]) : run[i + 1]);
    }
    buffer_append(canvas->out, "Z", closed);
}

/* `type` is that of one part. */
static void draw_parts(struct canvas *canvas, struct text type, struct text content, bool multiple,
                       struct anchor *anchor)
{
    hitgrid_point p;
    if (multiple) {
        for (struct items parts = encoded_elements(content); parts.left > 0;)
            draw_parts(canvas, type, items_next(&parts), false, anchor);
    } else if (encoded_xy(content, &p.x, &p.y)) {
        p = svg_pixel(canvas, p);
        draw_dot(canvas, p, "point");
        consider(anchor, &p, 1, false);
    } else if (text_is(type, "Polygon")) {
        buffer_printf(canvas->out, "<path class=\"area%s\" d=\"", canvas->rounded ? " round" : "");
        for (struct items rings = encoded_elements(content); rings.left > 0;)
            add_run(canvas, items_next(&rings), true, anchor);
        buffer_printf(canvas->out, "\"/>");
    } else {
        buffer_printf(canvas->out, "<path class=\"line\" d=\"");
        add_run(canvas, content, false, anchor);
        buffer_printf(canvas->out, "\"/>");
    }
}

static void draw_shape(struct canvas *canvas, struct text shape, struct anchor *anchor)
{
    struct text type = encoded_string(encoded_member(shape, "type"));
    size_t prefix = type.size > 5 && memcmp(type.bytes, "Multi", 5) == 0 ? 5 : 0;
    if (!text_is(type, "GeometryCollection")) {
        draw_parts(canvas, (struct text){type.bytes + prefix, type.size - prefix},
                   encoded_member(shape, "coordinates"), prefix > 0, anchor);
        return;
    }
    for (struct items parts = encoded_elements(encoded_member(shape, "geometries"));
         parts.left > 0;)
        draw_shape(canvas, items_next(&parts), anchor);
}

static size_t grid_index(double pixel, double size)
{
    return (size_t)fmax(0, fmin(LABEL_GRID - 1, pixel / size * LABEL_GRID));
}

/* False if another label is there. */
static bool claim_room(struct canvas *canvas, hitgrid_point at, double half_width)
{
    double size = fmax(canvas->width, canvas->height);
    size_t left = grid_index(at.x - half_width, size);
    size_t columns = grid_index(at.x + half_width, size) - left + 1;
    size_t top = grid_index(at.y - FONT_PIXELS, size);
    size_t bottom = grid_index(at.y + 2, size);
    for (size_t row = top; row <= bottom; row++) {
        if (memchr(&canvas->labelled[row][left], true, columns))
            return false;
    }
    for (size_t row = top; row <= bottom; row++)
        memset(&canvas->labelled[row][left], true, columns);
    return true;
}

static void add_label(struct canvas *canvas, struct text label, struct anchor anchor)
{
    double width = LETTER_PIXELS * (double)label.size;
    hitgrid_point at = {anchor.pixel.x, anchor.pixel.y - 6};
    bool fits = anchor.area == 0 || anchor.area > width * FONT_PIXELS * 2;
    if (label.size == 0 ||
        (canvas->thins_labels && !(fits && claim_room(canvas, at, width / 2 + 4))))
        return;
    buffer_printf(&canvas->labels, "<text x=\"%.1f\" y=\"%.1f\">", at.x, at.y);
    svg_escape(&canvas->labels, label);
    buffer_printf(&canvas->labels, "</text>\n");
}

void svg_body(struct canvas *canvas, struct text shape, struct text id, struct text label,
              const char *classes)
{
    struct anchor anchor = {0};
    buffer_printf(canvas->out, "<g class=\"body%s\" fill=\"%s\"><title>", classes,
                  colours[text_hash(id) % (sizeof colours / sizeof *colours)]);
    svg_escape(canvas->out, id);
    buffer_printf(canvas->out, "</title>");
    draw_shape(canvas, shape, &anchor);
    buffer_printf(canvas->out, "</g>\n");
    add_label(canvas, label, anchor);
}

void svg_labels(struct canvas *canvas)
{
    buffer_append(canvas->out, canvas->labels.data, canvas->labels.size);
    canvas->labels.size = 0;
    memset(canvas->labelled, 0, sizeof canvas->labelled);
}
