#include "geometry/core/edge_tree.h"

#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

#define RUN_EDGES 8
#define FAN 8
#define MAX_LEVELS 12

struct run {
    uint32_t path, first;
};

struct cover {
    struct box box;
    double left; /* A ray from left of this x crosses each ring in here an even number of times. */
};

struct edge_tree {
    double slack; /* More than the rounding in any distance to the shape's edges. */
    unsigned levels;
    uint32_t level_start[MAX_LEVELS + 1]; /* Into covers. Level 0 has one for each run. */
    struct run *runs;
    struct cover covers[];
};

/*
 * A place on a Z-order (Morton) curve. It uses the doubles' own bits rather than a grid over the
 * bounds, so one far outlier cannot squash the rest into a cell.
 */
struct curve_key {
    uint64_t x, y;
};

struct ranked_path {
    struct curve_key part_key, own_key;
    uint32_t part, path;
};

static uint64_t ordered_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

static struct curve_key path_key(const struct shape *shape, uint32_t path)
{
    struct point start = shape_vertices(shape)[shape->paths[path].first];
    return (struct curve_key){ordered_bits(start.x), ordered_bits(start.y)};
}

static int compare_keys(struct curve_key a, struct curve_key b)
{
    uint64_t x_differs = a.x ^ b.x;
    uint64_t y_differs = a.y ^ b.y;
    if (x_differs < y_differs && x_differs < (x_differs ^ y_differs))
        return a.y < b.y ? -1 : 1;
    return (a.x > b.x) - (a.x < b.x);
}

static int compare_paths(const void *first, const void *second)
{
    const struct ranked_path *a = first;
    const struct ranked_path *b = second;
    if (a->part == b->part)
        return compare_keys(a->own_key, b->own_key);
    int order = compare_keys(a->part_key, b->part_key);
    return order ? order : a->part < b->part ? -1 : 1;
}

/* Neighbours in space become neighbours in the list, and each polygon stays together. */
static struct ranked_path *rank_paths(const struct shape *shape)
{
    struct ranked_path *ranked = mem_resize(NULL, shape->path_count, sizeof *ranked);
    if (!ranked)
        return NULL;
    for (uint32_t i = 0; i < shape->path_count; i++) {
        uint32_t part = shape->paths[i].polygon == NO_POLYGON ? i : shape->paths[i].polygon;
        ranked[i] = (struct ranked_path){path_key(shape, part), path_key(shape, i), part, i};
    }
    qsort(ranked, shape->path_count, sizeof *ranked, compare_paths);
    return ranked;
}

static size_t run_length(const struct path *path, uint32_t first)
{
    uint32_t left = path->first + path->count - first;
    return left > RUN_EDGES ? RUN_EDGES + 1 : left;
}

static void cover_runs(struct edge_tree *edge_tree, const struct shape *shape,
                       const struct ranked_path *ranked)
{
    const struct point *vertices = shape_vertices(shape);
    size_t next = 0;
    for (uint32_t i = 0; i < shape->path_count; i++) {
        const struct path *path = &shape->paths[ranked[i].path];
        double ring_left = shape_run_bounds(vertices + path->first, path->count, 0).min.x;
        for (uint32_t at = path->first; at + 1 < path->first + path->count; at += RUN_EDGES) {
            struct box box = shape_run_bounds(vertices + at, run_length(path, at), path->radius);
            edge_tree->runs[next] = (struct run){ranked[i].path, at};
            edge_tree->covers[next++] =
                (struct cover){box, path->polygon == NO_POLYGON ? box.min.x : ring_left};
        }
    }
}

/* The covers one level down that lie under cover `index`, as [first, *end). */
static uint32_t children(const struct edge_tree *edge_tree, unsigned level, uint32_t index,
                         uint32_t *end)
{
    uint32_t level_start = edge_tree->level_start[level];
    uint32_t first = edge_tree->level_start[level - 1] + (index - level_start) * FAN;
    *end = first + FAN < level_start ? first + FAN : level_start;
    return first;
}

static void cover_level(struct edge_tree *edge_tree, unsigned level)
{
    for (uint32_t i = edge_tree->level_start[level]; i < edge_tree->level_start[level + 1]; i++) {
        struct cover cover = {box_empty(), INFINITY};
        uint32_t end;
        for (uint32_t child = children(edge_tree, level, i, &end); child < end; child++) {
            cover.box = box_union(cover.box, edge_tree->covers[child].box);
            cover.left = lesser(cover.left, edge_tree->covers[child].left);
        }
        edge_tree->covers[i] = cover;
    }
}

struct edge_tree *edge_tree_new(const struct shape *shape)
{
    uint32_t runs = 0;
    for (uint32_t i = 0; i < shape->path_count; i++)
        runs += (shape->paths[i].count - 1 + RUN_EDGES - 1) / RUN_EDGES;
    struct edge_tree header = {.levels = 1, .level_start = {0, runs}};
    for (uint32_t width = runs; width > 1; header.levels++) {
        width = (width + FAN - 1) / FAN;
        header.level_start[header.levels + 1] = header.level_start[header.levels] + width;
    }
    size_t covers = header.level_start[header.levels];
    struct edge_tree *edge_tree =
        mem_alloc(sizeof header + covers * sizeof(struct cover) + runs * sizeof(struct run));
    struct ranked_path *ranked = edge_tree ? rank_paths(shape) : NULL;
    if (!ranked) {
        mem_free(edge_tree);
        return NULL;
    }
    *edge_tree = header;
    edge_tree->runs = (struct run *)(edge_tree->covers + covers);
    cover_runs(edge_tree, shape, ranked);
    mem_free(ranked);
    for (unsigned level = 1; level < edge_tree->levels; level++)
        cover_level(edge_tree, level);
    struct box bounds = edge_tree_bounds(edge_tree);
    edge_tree->slack = ROUNDING_SLACK * (point_magnitude(bounds.min) + point_magnitude(bounds.max));
    return edge_tree;
}

static uint32_t root(const struct edge_tree *edge_tree)
{
    return edge_tree->level_start[edge_tree->levels - 1];
}

struct box edge_tree_bounds(const struct edge_tree *edge_tree)
{
    return edge_tree->covers[root(edge_tree)].box;
}

struct walk {
    const struct shape *shape;
    struct point p;
    double slack;
    struct budget *budget;
    run_visitor *visit;
    void *context;
};

static bool visit_run(const struct walk *walk, uint32_t index)
{
    struct run run = walk->shape->edge_tree->runs[index];
    const struct path *path = &walk->shape->paths[run.path];
    return walk->visit(walk->context, path, shape_vertices(walk->shape) + run.first,
                       run_length(path, run.first));
}

static bool meets_ray(const struct walk *walk, const struct cover *cover)
{
    struct point p = walk->p;
    return (p.y + walk->slack >= cover->box.min.y) & (p.y - walk->slack <= cover->box.max.y) &
           (p.x + walk->slack >= cover->left) & (p.x - walk->slack <= cover->box.max.x);
}

static bool follow_ray(const struct walk *walk, unsigned level, uint32_t index)
{
    const struct edge_tree *edge_tree = walk->shape->edge_tree;
    if (!budget_spend(walk->budget, FAN))
        return false;
    if (level == 0)
        return visit_run(walk, index);
    uint32_t end;
    uint32_t first = children(edge_tree, level, index, &end);
    unsigned met = 0;
    for (uint32_t i = 0; i < end - first; i++)
        met |= (unsigned)meets_ray(walk, &edge_tree->covers[first + i]) << i;
    for (; met; met &= met - 1) {
        if (!follow_ray(walk, level - 1, first + (uint32_t)__builtin_ctz(met)))
            return false;
    }
    return true;
}

void edge_tree_along_ray(const struct shape *shape, struct point p, run_visitor *visit,
                         void *context, struct budget *budget)
{
    const struct edge_tree *edge_tree = shape->edge_tree;
    /* Only round parts are tested with rounding. */
    const struct walk walk = {shape,  p,     shape->only_polygons ? 0 : edge_tree->slack,
                              budget, visit, context};
    if (meets_ray(&walk, &edge_tree->covers[root(edge_tree)]))
        follow_ray(&walk, edge_tree->levels - 1, root(edge_tree));
}

/* A bit for each of up to FAN covers that may meet the search's window. */
static inline unsigned in_window(const struct edge_tree *edge_tree, const struct box *window,
                                 uint32_t first, uint32_t end)
{
    if (!window)
        return (1U << (end - first)) - 1;
    unsigned met = 0;
    for (uint32_t i = 0; i < end - first; i++) {
        const struct box *box = &edge_tree->covers[first + i].box;
        double apart = greater(greater(box->min.x - window->max.x, window->min.x - box->max.x),
                               greater(box->min.y - window->max.y, window->min.y - box->max.y));
        met |= (unsigned)(apart <= edge_tree->slack) << i;
    }
    return met;
}

static void visit_leaf(const struct shape *shape, struct run_search *search, uint32_t index)
{
    struct run run = shape->edge_tree->runs[index];
    const struct path *path = &shape->paths[run.path];
    search->visit(search, path, shape_vertices(shape) + run.first, run_length(path, run.first));
}

/* Searches the covers from `first` to `end`, which are of this level. */
static void descend(const struct shape *shape, struct run_search *search, unsigned level,
                    uint32_t first, uint32_t end)
{
    const struct edge_tree *edge_tree = shape->edge_tree;
    uint32_t open[FAN] = {0};
    double gaps[FAN] = {0};
    size_t count = 0;
    for (unsigned met = in_window(edge_tree, search->window, first, end); met; met &= met - 1) {
        uint32_t index = open[count] = first + (uint32_t)__builtin_ctz(met);
        double gap = gaps[count] =
            search->gap
                ? search->gap(search, box_grown(edge_tree->covers[index].box, edge_tree->slack))
                : 0;
        count += (gap < INFINITY) & (gap <= search->limit * (1 + ROUNDING_SLACK));
    }
    for (size_t round = 0; round < count; round++) {
        size_t next = 0;
        for (size_t i = 1; i < count; i++)
            next = gaps[i] < gaps[next] ? i : next;
        if (gaps[next] > search->limit * (1 + ROUNDING_SLACK) ||
            !budget_spend(search->budget, 2 * (size_t)FAN))
            return;
        gaps[next] = INFINITY;
        if (level == 0) {
            visit_leaf(shape, search, open[next]);
            continue;
        }
        uint32_t below_end;
        uint32_t below = children(edge_tree, level, open[next], &below_end);
        descend(shape, search, level - 1, below, below_end);
    }
}

void edge_tree_search(const struct shape *shape, struct run_search *search)
{
    const struct edge_tree *edge_tree = shape->edge_tree;
    descend(shape, search, edge_tree->levels - 1, root(edge_tree), root(edge_tree) + 1);
}
