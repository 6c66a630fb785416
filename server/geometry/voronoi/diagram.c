#include "geometry/voronoi/diagram.h"

#include "base/mem.h"

/* A triangle's circumcentre, computed from its widest angle, where thin ones lose no precision. */
static struct vector corner_of(const struct diagram *diagram, uint32_t triangle)
{
    const struct delaunay *mesh = &diagram->mesh;
    uint32_t widest = 3 * triangle;
    double longest = 0;
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        struct point side =
            point_sub(delaunay_point(mesh, edge), delaunay_point(mesh, delaunay_next(edge)));
        widest = point_dot(side, side) > longest ? delaunay_previous(edge) : widest;
        longest = greater(longest, point_dot(side, side));
    }
    struct point a = delaunay_point(mesh, widest);
    struct point b = delaunay_point(mesh, delaunay_next(widest));
    struct point c = delaunay_point(mesh, delaunay_previous(widest));
    struct point u = point_sub(b, a);
    struct point v = point_sub(c, a);
    double cross = point_cross(u, v);
    if (cross < longest / 8)
        cross = orient_precisely(a, b, c);
    struct point offset = {(v.y * point_dot(u, u) - u.y * point_dot(v, v)) / (2 * cross),
                           (u.x * point_dot(v, v) - v.x * point_dot(u, u)) / (2 * cross)};
    return diagram->kind->corner(diagram, a, offset);
}

static uint32_t leader_of(uint32_t *leaders, uint32_t triangle)
{
    while (leaders[triangle] != triangle)
        triangle = leaders[triangle] = leaders[leaders[triangle]];
    return triangle;
}

/*
 * Merges corners that nearly coincide, as those of sites on one circle do, or rounding would make
 * the borders between them cross.
 */
static bool merge_corners(struct diagram *diagram, struct budget *budget)
{
    const struct delaunay *mesh = &diagram->mesh;
    uint32_t triangles = mesh->edge_count / 3;
    uint32_t *leaders = mem_resize(NULL, triangles, sizeof *leaders);
    if (!leaders)
        return false;
    for (uint32_t i = 0; i < triangles; i++)
        leaders[i] = i;
    for (bool merged = true; merged;) {
        merged = false;
        for (uint32_t edge = 0; edge < 3 * triangles && budget_spend(budget, 1); edge++) {
            if (mesh->twins[edge] > edge)
                continue;
            uint32_t right = leader_of(leaders, mesh->twins[edge] / 3);
            uint32_t left = leader_of(leaders, edge / 3);
            if (left != right && diagram->kind->is_spurious(diagram, edge, diagram->corners[right],
                                                            diagram->corners[left])) {
                leaders[left > right ? left : right] = left > right ? right : left;
                merged = true;
            }
        }
    }
    for (uint32_t i = 0; i < triangles; i++)
        diagram->corners[i] = diagram->corners[leader_of(leaders, i)];
    mem_free(leaders);
    return !budget_exhausted(budget);
}

bool diagram_build(struct diagram *diagram, const struct point *sites, size_t count,
                   struct box bounds, struct budget *budget)
{
    if (!diagram->kind->triangulate(diagram, sites, count, bounds, budget))
        return false;
    uint32_t triangles = diagram->mesh.edge_count / 3;
    diagram->corners = mem_resize(NULL, triangles, sizeof *diagram->corners);
    for (uint32_t i = 0; diagram->corners && i < triangles; i++)
        diagram->corners[i] = corner_of(diagram, i);
    return diagram->corners && merge_corners(diagram, budget);
}

void diagram_free(struct diagram *diagram)
{
    delaunay_free(&diagram->mesh);
    mem_free(diagram->corners);
    *diagram = (struct diagram){.kind = diagram->kind};
}
