#include "geometry/voronoi/diagram.h"

static bool triangulate(struct diagram *diagram, const struct point *sites, size_t count,
                        struct box bounds, struct budget *budget)
{
    for (size_t i = 0; i < count; i++)
        bounds = box_including(bounds, sites[i]);
    return delaunay_build(&diagram->mesh, sites, count, bounds, budget);
}

static struct vector corner(const struct diagram *diagram, struct point vertex, struct point offset)
{
    (void)diagram;
    return (struct vector){vertex.x + offset.x, vertex.y + offset.y, 0};
}

/* If every border runs counter-clockwise about its site, no cell can cross itself. */
static bool is_spurious(const struct diagram *diagram, uint32_t edge, struct vector right,
                        struct vector left)
{
    struct point site = delaunay_point(&diagram->mesh, edge);
    struct point from = {right.x, right.y};
    struct point to = {left.x, left.y};
    double length = point_magnitude(point_sub(to, from));
    double radius = point_magnitude(point_sub(to, site));
    if (length > 1e-9 * radius + 1e-12 * point_magnitude(to))
        return false;
    return length <= 2e-15 * (radius + point_magnitude(to)) || orient(site, from, to) <= 0 ||
           orient(delaunay_point(&diagram->mesh, delaunay_next(edge)), to, from) <= 0;
}

static void draw(const struct diagram *diagram, uint32_t vertex, struct arc_tracer *tracer)
{
    const struct delaunay *mesh = &diagram->mesh;
    struct shape_builder *builder = tracer->cutter.builder;
    struct point last = {INFINITY, INFINITY};
    double unscale = 1 / mesh->scale;
    uint32_t edge = mesh->spokes[vertex];
    do {
        struct point p = {diagram->corners[edge / 3].x * unscale,
                          diagram->corners[edge / 3].y * unscale};
        if (!point_equal(p, last))
            shape_builder_vertex(builder, p);
        last = p;
        edge = delaunay_turn(mesh, edge);
    } while (edge != mesh->spokes[vertex]);
    shape_builder_end_ring(builder, true);
}

const struct diagram_kind diagram_plane = {triangulate, corner, is_spurious, draw};
