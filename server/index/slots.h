/*
 * The slot grid: a loose hierarchical grid of bounding circles. Each item has one slot, its circle,
 * in the cell that holds the circle's centre.
 *
 * Cells come in tiles of 8 by 8. A cell that collects many circles small enough for it gets a finer
 * tile, which covers just where they are, and gives it up when they leave. So cell sizes follow the
 * data, one change touches a few slots, and nothing is ever rebuilt.
 *
 * All zero is an empty grid. It changes while a write is applied, which cannot fail, so the
 * functions that change it exit the process if memory runs out.
 */
#ifndef INDEX_SLOTS_H
#define INDEX_SLOTS_H

#include <stdint.h>

#include "base/budget.h"
#include "geometry/core/point.h"

struct slots {
    struct tile *root;
    struct place *places; /* Where each item's slot is. */
    size_t place_capacity;
    size_t tile_bytes;
};

struct search {
    struct point centre;
    double radius; /* May be infinite. `visit` may lower it. */
    bool marked_only;
    struct budget *budget;
    void (*visit)(struct search *search, uint32_t item);
    double swell; /* Every circle counts as (1 + swell) times its radius. */
    /*
     * Optional. It gets a circle around a crowded cell, and false makes slots_search skip the cell.
     */
    bool (*may_matter)(struct search *search, struct circle circle);

    bool any_order; /* It gains nothing by getting the near ones early. */
};

/*
 * Of a list of cells or items, only this many are taken in order. They usually shrink the search
 * radius enough that most others are rejected at once, in any order.
 */
#define SORTED_PICKS 4

static inline double search_reach(const struct search *search)
{
    return search->radius * (1 + ROUNDING_SLACK);
}

/* Items are small numbers, each in the grid at most once. They start out marked. */
void slots_insert(struct slots *slots, uint32_t item, struct circle circle);
void slots_remove(struct slots *slots, uint32_t item);

/*
 * Moves an item, and marks it. A move within its cell only rewrites the slot. The circle comes in
 * two parts so that it is passed in registers.
 */
void slots_move(struct slots *slots, uint32_t item, struct point to, double radius);

/* A hint for the processor, ahead of moving the item. */
void slots_prefetch(const struct slots *slots, uint32_t item);

/*
 * Sets every item's mark. A search with `marked_only` skips the cells that have no marked item.
 * `contains` uses marks to find the bodies that the raster does not answer for.
 */
void slots_mark(struct slots *slots, bool (*is_marked)(const void *context, uint32_t item),
                const void *context);

bool slots_any_marked(const struct slots *slots);

/* Visits once each item whose circle is within the radius, and maybe others; near ones early. */
void slots_search(const struct slots *slots, struct search *search);

/*
 * Searches along a ray that starts at search->centre and is search->radius long. Visits each item
 * whose circle comes within `width` of it, in about the order met. `visit` may shorten the ray.
 */
void slots_sweep(const struct slots *slots, struct search *search, struct point direction,
                 double width);

/* The size of the cell that holds an item. */
double slots_cell_size(const struct slots *slots, uint32_t item);

/* Exits if memory runs out. */
struct slots slots_copy(const struct slots *slots);

size_t slots_bytes(const struct slots *slots);
void slots_free(struct slots *slots);

#endif
