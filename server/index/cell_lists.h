/*
 * The first half of the kernels in candidates_lanes.c: which cells a block of searches must scan.
 * All go into one list, so that the scan has few branches to mispredict, and its loads overlap.
 */
#ifndef INDEX_CELL_LISTS_H
#define INDEX_CELL_LISTS_H

#include "base/prefetch.h"
#include "index/candidates.h"
#include "index/tile.h"

/* A search gives up at this many cells, or at one with this many slots. */
#define MOST_CELLS 64
#define MOST_SLOTS 64
/* Slots are fetched this many cells before they are scanned. */
#define SCAN_AHEAD 6
/* So few are quicker to scan than to test against a ray. */
#define FEW_CELLS 3

/* What one search looks for: around a point, or if it has a direction, along a ray from it. */
struct probe {
    struct point from, direction;
    double limit, width;
};

struct scan {
    const struct cell *cell;
    size_t search;
    uint64_t slots; /* Once it is scanned: a bit for each that was found. */
};

struct scan_list {
    struct scan *end;
    struct scan scans[CANDIDATE_BLOCK * MOST_CELLS + SCAN_AHEAD];
};

/* Where a search starts: the finest cell at its point, or near it. */
struct home {
    const struct tile *tile;
    const struct cell *cell;
    uint32_t slots_above; /* In the cells that hold the tile. */
};

struct collector {
    lanes box;                   /* Least x and y, then the greatest. */
    const struct course *course; /* If set, only cells near its line count. */
    bool marked_only;
    double slack;
    struct scan *end;
    size_t search, cells;
};

/* Roughly, which is enough to choose where to look first. */
static inline const struct cell *rough_cell(const struct tile *tile, struct point p)
{
    struct point at = point_sub(point_scale(p, tile->inverse), tile->origin);
    at = box_clamp((struct box){{0, 0}, {TILE_SIDE - 1, TILE_SIDE - 1}}, at);
    return &tile->cells[(int)at.y * TILE_SIDE + (int)at.x];
}

/* The finest tile that has all the slots, in it or under it. Searches need not go above that. */
static inline const struct tile *top_tile(const struct slots *slots)
{
    const struct tile *tile = slots->root;
    while (tile->slot_count == 0 && __builtin_popcountll(tile->split) == 1)
        tile = tile->cells[__builtin_ctzll(tile->split)].finer;
    return tile;
}

/* A level at a time for all the points, so that their cache misses overlap. */
__attribute__((always_inline)) static inline void
find_homes(const struct tile *top, const struct probe *probes, size_t count, struct home *homes)
{
    uint8_t open[CANDIDATE_BLOCK] = {0};
    for (uint32_t i = 0; i < count; i++) {
        homes[i] = (struct home){top, rough_cell(top, probes[i].from), 0};
        open[i] = (uint8_t)i;
    }
    for (size_t left = top->split ? count : 0; left > 0;) {
        size_t deeper = 0;
        for (size_t k = 0; k < left; k++) {
            open[deeper] = open[k];
            deeper += homes[open[k]].cell->finer != NULL;
        }
        left = deeper;
        for (size_t k = 0; k < left; k++) {
            struct home *home = &homes[open[k]];
            home->slots_above += home->cell->count;
            home->tile = home->cell->finer;
            home->cell = rough_cell(home->tile, probes[open[k]].from);
            prefetch(home->cell);
        }
    }
}

/* A box that is grown by `margin`, counted in cells from the tile's corner. */
static inline lanes in_cells(const struct tile *tile, lanes box, double margin)
{
    const lanes origin = {tile->origin.x, tile->origin.y, tile->origin.x, tile->origin.y};
    return (box + (lanes){-1, -1, 1, 1} * margin) * tile->inverse - origin;
}

static inline uint64_t cells_near(const struct tile *tile, lanes box)
{
    static const uint64_t rows_below[TILE_SIDE + 1] = {
        0,          0xff,         0xffff,         0xffffff,
        0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
        UINT64_MAX};
    typedef int wholes __attribute__((vector_size(4 * LANES)));
    /* Subtracting the origin may have rounded the low ends up. */
    lanes ends = in_cells(tile, box, tile->reach) + (lanes){-1e-9, -1e-9, 1, 1};
    wholes end = __builtin_convertvector(
        lanes_min(lanes_max(ends, lanes_of(0)), lanes_of(TILE_SIDE)), wholes);
    uint64_t columns =
        (cell_bit((unsigned)end[2]) - cell_bit((unsigned)end[0])) * UINT64_C(0x0101010101010101);
    return columns & (rows_below[end[3]] - rows_below[end[1]]);
}

static inline uint64_t cells_on_course(const struct tile *tile, uint64_t window,
                                       const struct collector *collector)
{
    const struct course *course = collector->course;
    struct point step = point_scale(course->direction, tile->size);
    struct point offset = point_sub(box_centre(tile_cell_box(tile, 0)), course->from);
    lanes most =
        lanes_of(0.500001 * point_magnitude(step) + tile->reach + course->width + collector->slack);
    lanes aside = point_cross(course->direction, offset) - (lanes){0, 1, 2, 3} * step.y;
    uint64_t cells = 0;
    unsigned row = (unsigned)__builtin_ctzll(window) / TILE_SIDE;
    for (aside += row * step.x; row < TILE_SIDE && window >> TILE_SIDE * row;
         row++, aside += step.x)
        cells |= (uint64_t)(lanes_bits(lanes_abs(aside) <= most) |
                            lanes_bits(lanes_abs(aside - LANES * step.y) <= most) << LANES)
                 << TILE_SIDE * row;
    return cells;
}

static inline void prefetch_slots(const struct cell *cell)
{
    const char *start = cell->groups ? (const char *)cell->groups : (const char *)&empty_group;
    size_t last = (cell->count > LANES ? 2 : 1) * sizeof *cell->groups - 1;
    prefetch(start);
    prefetch(start + last / 2);
    prefetch(start + last);
}

static void collect_finer(const struct tile *tile, uint64_t cells, struct collector *collector);

/* It reads no cell, but for those with a finer tile. */
__attribute__((always_inline)) static inline void collect_cells(const struct tile *tile,
                                                                struct collector *collector)
{
    uint64_t cells =
        cells_near(tile, collector->box) & (collector->marked_only ? tile->marked : tile->occupied);
    if (collector->course && __builtin_popcountll(cells) > FEW_CELLS)
        cells &= cells_on_course(tile, cells, collector);
    collector->cells += 1 + (size_t)__builtin_popcountll(cells);
    if (collector->cells > MOST_CELLS)
        return;
    struct scan *end = collector->end;
    for (uint64_t left = cells & ~tile->split; left; end++) {
        end->cell = &tile->cells[take_cell(&left)];
        end->search = collector->search;
        prefetch(end->cell);
    }
    collector->end = end;
    if (cells & tile->split)
        collect_finer(tile, cells & tile->split, collector);
}

static inline void list_cell(struct collector *collector, const struct cell *cell)
{
    if (cell->count > 0)
        *collector->end++ = (struct scan){cell, collector->search, 0};
}

static void collect_finer(const struct tile *tile, uint64_t cells, struct collector *collector)
{
    while (cells) {
        const struct cell *cell = &tile->cells[take_cell(&cells)];
        list_cell(collector, cell);
        collect_cells(cell->finer, collector);
    }
}

static inline bool tile_covers(const struct tile *tile, lanes box, double margin)
{
    const lanes most = {-1e-9, -1e-9, TILE_SIDE - 1e-9, TILE_SIDE - 1e-9};
    return lanes_bits(in_cells(tile, box, margin) * (lanes){-1, -1, 1, 1} < most) == 15;
}

/*
 * Adds the cells near the collector's box to the list. False, having added none, if they are too
 * many.
 *
 * It climbs until no circle from outside the tile could reach the box. Of the tiles above that,
 * only the cells that hold it matter.
 */
__attribute__((always_inline)) static inline bool collect(const struct tile *top, struct home home,
                                                          struct collector *collector,
                                                          struct scan_list *list)
{
    const struct tile *tile = home.tile;
    collector->end = list->end;
    while (tile != top && !tile_covers(tile, collector->box, top->reach))
        tile = tile->parent;
    collect_cells(tile, collector);
    for (; home.slots_above > 0 && tile != top && ++collector->cells <= MOST_CELLS;
         tile = tile->parent)
        list_cell(collector, &tile->parent->cells[tile->parent_cell]);
    bool fits = collector->cells <= MOST_CELLS;
    list->end = fits ? collector->end : list->end;
    return fits;
}

/* Call it before the scan, which looks past the list's end. */
static inline void close_list(struct scan_list *list)
{
    static const struct cell empty_cell;
    for (size_t i = 0; i < SCAN_AHEAD; i++)
        list->end[i].cell = &empty_cell;
    for (const struct scan *scan = list->scans; scan < list->scans + SCAN_AHEAD && scan < list->end;
         scan++)
        prefetch_slots(scan->cell);
}

static inline struct collector collector_of(struct box box, size_t search)
{
    double slack =
        4 * ROUNDING_SLACK * (point_magnitude(box.min) + point_magnitude(box.max)) + 1e-190;
    box = box_grown(box, slack);
    return (struct collector){
        .box = {box.min.x, box.min.y, box.max.x, box.max.y}, .slack = slack, .search = search};
}

#endif
