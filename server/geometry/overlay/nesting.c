#include "geometry/overlay/nesting.h"

#include "base/mem.h"
#include "geometry/core/edge_tree.h"

struct ring {
    double area; /* Signed. */
    bool hole;
    uint32_t parent;    /* The smallest ring around it. */
    uint32_t next_hole; /* A list that starts at the shell. */
};

struct probe {
    struct ring *rings;
    uint32_t own, counted;
    struct point p;
    bool inside; /* The ring being counted. */
};

static double signed_area(const struct point *run, size_t count)
{
    double area = 0;
    for (size_t i = 2; i + 1 < count; i++)
        area += orient(run[0], run[i - 1], run[i]);
    return area;
}

static void finish_ring(struct probe *probe)
{
    struct ring *own = &probe->rings[probe->own];
    double area = probe->inside ? fabs(probe->rings[probe->counted].area) : 0;
    probe->inside = false;
    if (area <= fabs(own->area))
        return;
    own->hole = !own->hole;
    if (own->parent == NO_POLYGON || area < fabs(probe->rings[own->parent].area))
        own->parent = probe->counted;
}

static bool count_run(void *context, const struct path *path, const struct point *run, size_t count)
{
    struct probe *probe = context;
    if (path->polygon != probe->counted)
        finish_ring(probe);
    probe->counted = path->polygon;
    for (size_t i = 1; i < count; i++)
        probe->inside ^= edge_crosses_ray(run[i - 1], run[i], probe->p);
    return true;
}

/* Rings may touch at vertices, so it asks about the middle of an edge. */
static void find_parent(const struct shape *loose, struct ring *rings, uint32_t own,
                        struct budget *budget)
{
    const struct point *run = shape_vertices(loose) + loose->paths[own].first;
    uint32_t longest = 1;
    for (uint32_t i = 2; i < loose->paths[own].count; i++) {
        if (point_distance(run[i - 1], run[i]) > point_distance(run[longest - 1], run[longest]))
            longest = i;
    }
    struct probe probe = {rings, own, .p = box_centre(box_of(run[longest - 1], run[longest]))};
    shape_along_ray(loose, probe.p, count_run, &probe, budget);
    finish_ring(&probe);
}

static void draw_polygon(const struct shape *loose, const struct ring *rings, uint32_t shell,
                         struct shape_builder *builder)
{
    shape_builder_node(builder, SHAPE_POLYGON, 0);
    for (uint32_t i = shell; i != NO_POLYGON; i = rings[i].next_hole) {
        const struct point *run = shape_vertices(loose) + loose->paths[i].first;
        uint32_t count = loose->paths[i].count;
        bool backward = (rings[i].area < 0) == (i == shell);
        for (uint32_t k = 0; k < count; k++)
            shape_builder_vertex(builder, run[backward ? count - 1 - k : k]);
        shape_builder_end_ring(builder, i == shell);
    }
}

static bool is_shell(const struct ring *ring)
{
    return ring->area != 0 && !ring->hole;
}

struct shape *nesting_sort_out(const struct shape *loose, struct shape_builder *builder,
                               struct budget *budget, bool *failed)
{
    uint32_t count = loose->path_count;
    struct ring *rings = mem_resize(NULL, count, sizeof *rings);
    size_t shells = 0;
    if (!rings) {
        *failed = true;
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct path *path = &loose->paths[i];
        rings[i] = (struct ring){signed_area(shape_vertices(loose) + path->first, path->count),
                                 false, NO_POLYGON, NO_POLYGON};
    }
    for (uint32_t i = 0; count > 1 && i < count && !budget_exhausted(budget); i++)
        find_parent(loose, rings, i, budget);
    for (uint32_t i = 0; i < count; i++) {
        shells += is_shell(&rings[i]);
        if (rings[i].hole && rings[i].area != 0 && is_shell(&rings[rings[i].parent])) {
            rings[i].next_hole = rings[rings[i].parent].next_hole;
            rings[rings[i].parent].next_hole = i;
        }
    }
    if (shells > 1)
        shape_builder_node(builder, SHAPE_MULTI_POLYGON, shells);
    for (uint32_t i = 0; i < count; i++) {
        if (is_shell(&rings[i]))
            draw_polygon(loose, rings, i, builder);
    }
    mem_free(rings);
    return shape_builder_take(builder, failed);
}
