#include "geometry/earth/antimeridian.h"

#include <stdlib.h>

#include "base/mem.h"

/* The part of a path between two passages. Its start is end 2i, and its finish is end 2i + 1. */
struct piece {
    size_t first, last;
    size_t partners[2]; /* The ends that its own are joined to. */
    double poles[2];    /* If not 0, the join runs along the pole at this latitude. */
    bool drawn;
};

/* Where a path crosses the antimeridian: the ends that lie at -180 and at 180. */
struct passage {
    double y;
    size_t ends[2];
};

static void add_point(struct antimeridian_cutter *cutter, struct point p, bool starts_piece)
{
    if (starts_piece &&
        shape_builder_has_room(cutter->builder, &cutter->pieces, &cutter->piece_capacity,
                               cutter->piece_count, sizeof *cutter->pieces))
        cutter->pieces[cutter->piece_count++] = (struct piece){.first = cutter->point_count};
    if (shape_builder_has_room(cutter->builder, &cutter->points, &cutter->point_capacity,
                               cutter->point_count, sizeof p)) {
        cutter->pieces[cutter->piece_count - 1].last = cutter->point_count;
        cutter->points[cutter->point_count++] = p;
    }
}

static void pass(struct antimeridian_cutter *cutter, double y, bool eastward)
{
    size_t finish = 2 * cutter->piece_count - 1;
    add_point(cutter, (struct point){eastward ? 180 : -180, y}, false);
    add_point(cutter, (struct point){eastward ? -180 : 180, y}, true);
    if (shape_builder_has_room(cutter->builder, &cutter->passages, &cutter->passage_capacity,
                               cutter->passage_count, sizeof *cutter->passages))
        cutter->passages[cutter->passage_count++] =
            (struct passage){y, {finish + eastward, finish + !eastward}};
}

void cutter_vertex(struct antimeridian_cutter *cutter, struct point p, long lap)
{
    /* The one tie rule: the antimeridian itself is at 180. */
    for (; p.x > 180; lap++)
        p.x -= 360;
    for (; p.x <= -180; lap--)
        p.x += 360;
    bool starts = cutter->piece_count == cutter->first_piece;
    long laps = starts || cutter->builder->failed ? 0 : labs(lap - cutter->lap);
    bool eastward = lap > cutter->lap;
    struct point last = laps > 0 ? cutter->points[cutter->point_count - 1] : p;
    /*
     * Always work from the western end, so that shapes that share this edge are cut at one point.
     */
    struct point west = eastward ? last : p;
    struct point east = eastward ? p : last;
    for (long i = 0; i < laps; i++) {
        double ahead = 180 - west.x + 360 * (double)(eastward ? i : laps - 1 - i);
        double width = (180 - west.x) + (east.x + 180) + 360 * (double)(laps - 1);
        pass(cutter, clamp(west.y + (east.y - west.y) * (ahead / width), -90, 90), eastward);
    }
    add_point(cutter, p, starts);
    cutter->lap = lap;
}

static void draw_piece(struct antimeridian_cutter *cutter, const struct piece *piece, bool backward)
{
    for (size_t i = 0; i <= piece->last - piece->first; i++)
        shape_builder_vertex(cutter->builder,
                             cutter->points[backward ? piece->last - i : piece->first + i]);
}

static void clear(struct antimeridian_cutter *cutter)
{
    cutter->point_count = cutter->piece_count = cutter->passage_count = cutter->first_piece = 0;
}

void cutter_end_line(struct antimeridian_cutter *cutter)
{
    for (size_t i = 0; i < cutter->piece_count && !cutter->builder->failed; i++) {
        draw_piece(cutter, &cutter->pieces[i], false);
        shape_builder_end_line(cutter->builder, 0);
    }
    clear(cutter);
}

static void join(struct antimeridian_cutter *cutter, size_t a, size_t b, double pole)
{
    cutter->pieces[a / 2].partners[a % 2] = b;
    cutter->pieces[b / 2].partners[b % 2] = a;
    cutter->pieces[a / 2].poles[a % 2] = cutter->pieces[b / 2].poles[b % 2] = pole;
}

void cutter_end_ring(struct antimeridian_cutter *cutter)
{
    if (!cutter->builder->failed)
        join(cutter, 2 * cutter->first_piece, 2 * cutter->piece_count - 1, 0);
    cutter->first_piece = cutter->piece_count;
}

static int compare_passages(const void *first, const void *second)
{
    const struct passage *a = first;
    const struct passage *b = second;
    return a->y != b->y ? (a->y > b->y) - (a->y < b->y)
                        : (a->ends[0] > b->ends[0]) - (a->ends[0] < b->ends[0]);
}

/* Going north along the antimeridian, each passage leads into the polygon or out of it. */
static void join_passages(struct antimeridian_cutter *cutter, bool holds_south_pole)
{
    const struct passage *passages = cutter->passages;
    size_t count = cutter->passage_count;
    size_t next = 0;
    qsort(cutter->passages, count, sizeof *passages, compare_passages);
    if (holds_south_pole) {
        join(cutter, passages[0].ends[0], passages[0].ends[1], -90);
        next++;
    }
    for (; next + 1 < count; next += 2) {
        for (int side = 0; side < 2; side++)
            join(cutter, passages[next].ends[side], passages[next + 1].ends[side], 0);
    }
    if (next < count)
        join(cutter, passages[next].ends[0], passages[next].ends[1], 90);
}

/* Draws an edge along a pole in steps, as one of 180° or more would be read the short way round. */
static void draw_pole(struct shape_builder *builder, double from_x, double y)
{
    for (int step = 2; step >= -2; step--)
        shape_builder_vertex(builder, (struct point){from_x * step / 2, y});
}

static void draw_ring(struct antimeridian_cutter *cutter, size_t end)
{
    while (!cutter->pieces[end / 2].drawn) {
        struct piece *piece = &cutter->pieces[end / 2];
        bool backward = end % 2;
        piece->drawn = true;
        draw_piece(cutter, piece, backward);
        if (piece->poles[!backward] != 0)
            draw_pole(cutter->builder, cutter->points[backward ? piece->first : piece->last].x,
                      piece->poles[!backward]);
        end = piece->partners[!backward];
    }
}

void cutter_end_polygon(struct antimeridian_cutter *cutter, bool holds_south_pole)
{
    bool first = true;
    if (cutter->passage_count > 0 && !cutter->builder->failed) {
        join_passages(cutter, holds_south_pole);
    } else if (holds_south_pole) {
        draw_pole(cutter->builder, -180, -90);
        draw_pole(cutter->builder, 180, 90);
        shape_builder_end_ring(cutter->builder, first);
        first = false;
    }
    for (size_t i = 0; i < cutter->piece_count && !cutter->builder->failed; i++) {
        if (!cutter->pieces[i].drawn) {
            draw_ring(cutter, 2 * i);
            shape_builder_end_ring(cutter->builder, first);
            first = false;
        }
    }
    clear(cutter);
}

void cutter_free(struct antimeridian_cutter *cutter)
{
    mem_free(cutter->points);
    mem_free(cutter->pieces);
    mem_free(cutter->passages);
    *cutter = (struct antimeridian_cutter){.builder = cutter->builder};
}
