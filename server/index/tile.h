/* The inside of the slot grid, shared by slots.c, which changes it, and its searches. */
#ifndef INDEX_TILE_H
#define INDEX_TILE_H

#include "index/cell.h"
#include "index/slots.h"

#define TILE_SHIFT 3
#define TILE_SIDE (1 << TILE_SHIFT)
#define TILE_CELLS (TILE_SIDE * TILE_SIDE)

struct slot {
    struct point centre;
    float radius; /* Rounded up, so the circle still bounds the shape. */
    unsigned item : 31;
    unsigned marked : 1;
};

/* The slots of one cell. */
struct bucket {
    uint32_t count, capacity;
    uint32_t small; /* How many are small enough for a finer tile. */
    struct slot slots[];
};

struct cell {
    struct bucket *bucket;
    struct tile *finer; /* Covers some aligned square inside the cell. */
    float reach;        /* No radius in the bucket or the finer tile is larger. */
};

struct tile {
    struct point origin; /* Its lowest corner, counted in cells: whole numbers. */
    double size, inverse;
    uint64_t occupied;
    uint64_t marked; /* A bit for each cell that may hold a marked slot. */
    float reach;     /* No cell's reach is larger. */
    uint32_t slot_count, finer_count;
    unsigned parent_cell;
    struct tile *parent;
    struct cell cells[TILE_CELLS];
};

/* Where an item has its slot. */
struct place {
    struct tile *tile;
    struct slot *slot;
};

/* The column or row that holds a coordinate, or the nearest one. */
static inline unsigned tile_lane(const struct tile *tile, double coordinate, double origin)
{
    double scaled = clamp(coordinate * tile->inverse, origin, origin + (TILE_SIDE - 1));
    return (unsigned)(cell_floor(scaled) - (int64_t)origin);
}

static inline unsigned tile_cell_at(const struct tile *tile, struct point p)
{
    return tile_lane(tile, p.y, tile->origin.y) * TILE_SIDE + tile_lane(tile, p.x, tile->origin.x);
}

static inline struct box tile_cell_box(const struct tile *tile, unsigned cell)
{
    unsigned row = cell / TILE_SIDE;
    struct point min = {(tile->origin.x + cell % TILE_SIDE) * tile->size,
                        (tile->origin.y + row) * tile->size};
    return (struct box){min, {min.x + tile->size, min.y + tile->size}};
}

static inline uint64_t cell_bit(unsigned cell)
{
    return UINT64_C(1) << cell;
}

/* A bit for each cell that a box meets; for a box outside the tile, the nearest cells. */
static inline uint64_t tile_window(const struct tile *tile, struct box box)
{
    unsigned left = tile_lane(tile, box.min.x, tile->origin.x);
    unsigned right = tile_lane(tile, box.max.x, tile->origin.x);
    unsigned bottom = tile_lane(tile, box.min.y, tile->origin.y);
    unsigned top = tile_lane(tile, box.max.y, tile->origin.y);
    uint64_t columns = (cell_bit(right + 1) - cell_bit(left)) * UINT64_C(0x0101010101010101);
    return columns & UINT64_MAX << TILE_SIDE * bottom &
           UINT64_MAX >> TILE_SIDE * (TILE_SIDE - 1 - top);
}

/* Takes the lowest cell out of a mask that is not empty. */
static inline unsigned take_cell(uint64_t *mask)
{
    unsigned cell = (unsigned)__builtin_ctzll(*mask);
    *mask &= *mask - 1;
    return cell;
}

#endif
