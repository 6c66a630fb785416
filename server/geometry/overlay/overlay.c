#include "geometry/overlay/overlay.h"

#include <stdlib.h>

#include "base/mem.h"
#include "geometry/core/edge_tree.h"
#include "geometry/overlay/crossing.h"

/* A point at which an edge is cut. */
struct stop {
    struct point key; /* Sorts it along the edge. */
    struct point at;
    uint32_t part; /* The part that the edge enters or leaves there, or NO_POLYGON. */
};

/* Follows edges through another shape, or through the other polygons of their own. */
struct traveller {
    struct run_search search;
    struct overlay *overlay;
    const struct shape *other;
    int shift;    /* Of the other shape; 0 in a union, where later polygons are shifted more. */
    uint32_t own; /* In a union, the polygon being followed. */
    bool *inside; /* By part. Outside a union, all the other shape is part 0. */
    size_t depth; /* How many of those are set. */
    const struct point *edge;
    struct box near; /* Around the edge. */
};

static int shift_of(const struct traveller *traveller, const struct path *path)
{
    return traveller->shift ? traveller->shift
                            : (path->polygon > traveller->own) - (path->polygon < traveller->own);
}

static uint32_t part_of(const struct traveller *traveller, const struct path *path)
{
    return traveller->shift ? 0 : path->polygon == traveller->own ? NO_POLYGON : path->polygon;
}

static void pass(struct traveller *traveller, uint32_t part)
{
    if (part == NO_POLYGON)
        return;
    traveller->inside[part] = !traveller->inside[part];
    traveller->depth += traveller->inside[part] ? 1 : SIZE_MAX;
}

static bool count_run(void *context, const struct path *path, const struct point *run, size_t count)
{
    struct traveller *traveller = context;
    for (size_t i = 1; i < count; i++) {
        if (shifted_ray_crosses(run[i - 1], run[i], traveller->edge[0], -shift_of(traveller, path)))
            pass(traveller, part_of(traveller, path));
    }
    return true;
}

/* Toggles `inside` for each part that holds p, so a second call undoes the first. */
static void pass_into(struct traveller *traveller, const struct point *p)
{
    traveller->edge = p;
    shape_along_ray(traveller->other, *p, count_run, traveller, traveller->overlay->budget);
}

static void add_stop(struct traveller *traveller, struct point at, uint32_t part)
{
    struct overlay *overlay = traveller->overlay;
    struct point way = point_sub(traveller->edge[1], traveller->edge[0]);
    bool level = fabs(way.x) >= fabs(way.y);
    double sign = copysign(1, level ? way.x : way.y);
    struct stop stop = {point_scale(level ? at : (struct point){at.y, at.x}, sign), at, part};
    if (mem_reserve(&overlay->stops, &overlay->stop_capacity, overlay->stop_count + 1, sizeof stop))
        overlay->stops[overlay->stop_count++] = stop;
    else
        overlay->failed = true;
}

static bool lies_along(const struct point *edge, struct point p, double tolerance)
{
    struct nearest nearest = {.distance = INFINITY};
    edges_nearest(edge, 2, 0, p, &nearest);
    return nearest.distance <= tolerance && !point_equal(nearest.point, edge[0]) &&
           !point_equal(nearest.point, edge[1]);
}

static void find_stops(struct run_search *search, const struct path *path, const struct point *run,
                       size_t count)
{
    struct traveller *traveller = CONTAINER_OF(search, struct traveller, search);
    const struct point *edge = traveller->edge;
    double tolerance = traveller->overlay->tolerance;
    int shift = shift_of(traveller, path);
    for (size_t i = 0; i + 1 < count; i++) {
        if (run + i == edge || !box_meets(traveller->near, box_of(run[i], run[i + 1])))
            continue;
        if (lies_along(edge, run[i], tolerance))
            add_stop(traveller, run[i], NO_POLYGON);
        if (shifted_edges_cross(edge, run + i, shift ? shift : 1))
            add_stop(traveller, crossing_point(edge, run + i, tolerance), part_of(traveller, path));
    }
}

static double gap_to_edge(const struct run_search *search, struct box box)
{
    const struct traveller *traveller = CONTAINER_OF(search, struct traveller, search);
    if (!box_meets(box, traveller->near))
        return INFINITY;
    box = box_grown(box, traveller->overlay->tolerance);
    return edge_touches_box(traveller->edge[0], traveller->edge[1], box) ? 0 : INFINITY;
}

static int compare_stops(const void *first, const void *second)
{
    struct point a = ((const struct stop *)first)->key;
    struct point b = ((const struct stop *)second)->key;
    return point_compare(a, b);
}

static void keep_piece(const struct traveller *traveller, struct point a, struct point b)
{
    struct overlay *overlay = traveller->overlay;
    if ((traveller->depth > 0) != (traveller->shift != 0) || point_equal(a, b))
        return;
    overlay->too_large |= overlay->segment_count == overlay->most_segments;
    overlay->failed = overlay->failed || overlay->too_large ||
                      !mem_reserve(&overlay->segments, &overlay->segment_capacity,
                                   overlay->segment_count + 1, sizeof *overlay->segments);
    if (!overlay->failed)
        overlay->segments[overlay->segment_count++] = (struct segment){{a, b}};
}

static void follow(struct traveller *traveller, const struct point *run, size_t count)
{
    struct overlay *overlay = traveller->overlay;
    for (size_t i = 0; i + 1 < count && !overlay->failed; i++) {
        struct point last = run[i];
        overlay->stop_count = 0;
        traveller->edge = run + i;
        traveller->near = box_grown(box_of(run[i], run[i + 1]), overlay->tolerance);
        traveller->search = (struct run_search){
            .gap = gap_to_edge, .visit = find_stops, .limit = 0, .budget = overlay->budget};
        if (!point_equal(run[i], run[i + 1]))
            shape_search(traveller->other, &traveller->search);
        if (overlay->stop_count > 1)
            qsort(overlay->stops, overlay->stop_count, sizeof *overlay->stops, compare_stops);
        for (size_t k = 0; k < overlay->stop_count; k++) {
            keep_piece(traveller, last, overlay->stops[k].at);
            pass(traveller, overlay->stops[k].part);
            last = overlay->stops[k].at;
        }
        keep_piece(traveller, last, run[i + 1]);
        overlay->failed |= !budget_spend(overlay->budget, 4 + 16 * overlay->stop_count);
    }
}

static void follow_rings(struct traveller *traveller, const struct shape *shape, uint32_t first)
{
    for (uint32_t i = first; i < shape->path_count && !traveller->overlay->failed; i++) {
        const struct point *run = shape_vertices(shape) + shape->paths[i].first;
        traveller->own = shape->paths[i].polygon;
        pass_into(traveller, run);
        follow(traveller, run, shape->paths[i].count);
        pass_into(traveller, run);
    }
}

static struct shape *assemble(struct overlay *overlay)
{
    size_t count = overlay->segment_count;
    overlay->segment_count = 0;
    return overlay->failed || count == 0
               ? NULL
               : rings_assemble(overlay->segments, count, overlay->budget, &overlay->failed);
}

/* The border of the union, without what the rings before `first` add to it. */
static struct shape *unite(struct overlay *overlay, const struct shape *shape, uint32_t first)
{
    struct traveller traveller = {
        .overlay = overlay, .other = shape, .inside = mem_zeroed(shape->path_count, sizeof(bool))};
    overlay->failed |= !traveller.inside;
    if (traveller.inside)
        follow_rings(&traveller, shape, first);
    mem_free(traveller.inside);
    /* An edge that crosses two others where they lie on each other may cut them an ulp apart. */
    overlay->failed |= !rings_weld(overlay->segments, overlay->segment_count, overlay->tolerance);
    return assemble(overlay);
}

struct shape *overlay_union(struct overlay *overlay, const struct shape *shape)
{
    return unite(overlay, shape, 0);
}

struct shape *overlay_uncovered(struct overlay *overlay, const struct shape *shape)
{
    return unite(overlay, shape, 1);
}

struct shape *overlay_make_valid(struct overlay *overlay, struct shape *shape, double tolerance)
{
    double usual = overlay->tolerance;
    overlay->tolerance = tolerance;
    struct shape *valid = overlay_union(overlay, shape);
    overlay->tolerance = usual;
    shape_free(shape);
    return valid;
}

/* Looks at the runs of a region that are near a box. */
struct scout {
    struct run_search search;
    struct box near;
    bool touched;
    struct point snapped;
    struct overlay *overlay;
    const struct shape *cell;
    struct point across; /* The cell lies between `least` and `most` in this direction. */
    double least, most;
};

static double gap_to_box(const struct run_search *search, struct box box)
{
    return box_meets(box, CONTAINER_OF(search, struct scout, search)->near) ? 0 : INFINITY;
}

/* Bounds the cell by a slanted strip. The box of a long, slanted cell would take in too much. */
static void find_strip(struct scout *scout, const struct shape *cell)
{
    const struct point *vertices = shape_vertices(cell);
    struct point longest = {0, 0};
    for (uint32_t i = 1; i < cell->vertex_count; i++) {
        struct point way = point_sub(vertices[i], vertices[i - 1]);
        longest = point_dot(way, way) > point_dot(longest, longest) ? way : longest;
    }
    double margin = 4 * (scout->overlay->tolerance + overlay_tolerance(scout->near));
    scout->cell = cell;
    scout->across = point_unit((struct point){-longest.y, longest.x});
    scout->least = INFINITY;
    scout->most = -INFINITY;
    for (uint32_t i = 0; i < cell->vertex_count; i++) {
        scout->least = lesser(scout->least, point_dot(vertices[i], scout->across) - margin);
        scout->most = greater(scout->most, point_dot(vertices[i], scout->across) + margin);
    }
}

static double gap_to_strip(const struct run_search *search, struct box box)
{
    const struct scout *scout = CONTAINER_OF(search, struct scout, search);
    struct point way = scout->across;
    struct box offsets = box_of((struct point){box.min.x * way.x, box.min.y * way.y},
                                (struct point){box.max.x * way.x, box.max.y * way.y});
    bool meets = offsets.min.x + offsets.min.y <= scout->most &&
                 offsets.max.x + offsets.max.y >= scout->least;
    return meets ? gap_to_box(search, box) : INFINITY;
}

static void try_edges(struct run_search *search, const struct path *path, const struct point *run,
                      size_t count)
{
    struct scout *scout = CONTAINER_OF(search, struct scout, search);
    (void)path;
    for (size_t i = 1; i < count && !scout->touched; i++)
        scout->touched = edge_touches_box(run[i - 1], run[i], scout->near);
    search->limit = scout->touched ? -1 : 0;
}

static void try_vertices(struct run_search *search, const struct path *path,
                         const struct point *run, size_t count)
{
    struct scout *scout = CONTAINER_OF(search, struct scout, search);
    (void)path;
    for (size_t i = 0; i < count; i++)
        scout->snapped = box_holds(scout->near, run[i]) ? run[i] : scout->snapped;
}

static void follow_run(struct run_search *search, const struct path *path, const struct point *run,
                       size_t count)
{
    const struct scout *scout = CONTAINER_OF(search, struct scout, search);
    bool inside = false;
    struct traveller traveller = {
        .overlay = scout->overlay, .other = scout->cell, .shift = -1, .inside = &inside};
    (void)path;
    pass_into(&traveller, run);
    follow(&traveller, run, count);
}

/* Moves each corner of the cell that is next to a vertex of the region onto it. */
static struct shape *snap(struct overlay *overlay, const struct shape *cell,
                          const struct shape *region)
{
    struct shape_builder builder = {0};
    for (uint32_t i = 0; i < cell->path_count; i++) {
        for (uint32_t k = 0; k < cell->paths[i].count; k++) {
            struct point p = shape_vertices(cell)[cell->paths[i].first + k];
            struct scout scout = {
                {.gap = gap_to_box, .visit = try_vertices, .limit = 0, .budget = overlay->budget},
                box_around(p, overlay->tolerance),
                .snapped = p};
            shape_search(region, &scout.search);
            shape_builder_vertex(&builder, scout.snapped);
        }
        shape_builder_end_ring(&builder, i == 0);
    }
    struct shape *snapped = shape_builder_take(&builder, &overlay->failed);
    shape_builder_free(&builder);
    return snapped;
}

struct shape *overlay_cut(struct overlay *overlay, struct shape *cell, const struct shape *region)
{
    bool inside = false;
    struct traveller traveller = {
        .overlay = overlay, .other = region, .shift = 1, .inside = &inside};
    struct box bounds = shape_run_bounds(shape_vertices(cell), cell->vertex_count, 0);
    struct scout scout = {
        {.gap = gap_to_box, .visit = try_edges, .limit = 0, .budget = overlay->budget},
        box_grown(bounds, 4 * overlay->tolerance),
        .overlay = overlay};
    shape_search(region, &scout.search);
    if (!scout.touched)
        pass_into(&traveller, shape_vertices(cell));
    if (inside)
        return cell;
    struct shape *snapped = scout.touched ? snap(overlay, cell, region) : NULL;
    shape_free(cell);
    if (!snapped)
        return NULL;
    follow_rings(&traveller, snapped, 0);
    scout.search = (struct run_search){
        .gap = gap_to_strip, .visit = follow_run, .limit = 0, .budget = overlay->budget};
    find_strip(&scout, snapped);
    shape_search(region, &scout.search);
    shape_free(snapped);
    return assemble(overlay);
}

void overlay_free(struct overlay *overlay)
{
    mem_free(overlay->segments);
    mem_free(overlay->stops);
    *overlay = (struct overlay){0};
}
