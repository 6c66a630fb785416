/*
 * The inside of a raster, shared by its builder and its reader.
 *
 * A cell needs only its own edges. Along a ray towards +x, edges beyond the cell add up to a
 * constant, but for where they join the cell's edges: such a joint counts once more whenever it
 * is above the point. So for any p in the cell, a polygon's parity is
 *
 *     odd  ^  the crossings of its edges in the cell  ^  (end.y > p.y) for each end of a run
 *                                                        that lies right of the cell
 *
 * where `odd` is fixed when the raster is built, by evaluating this at the cell's corner.
 */
#ifndef INDEX_RASTER_LAYOUT_H
#define INDEX_RASTER_LAYOUT_H

#include "index/cell.h"
#include "index/raster.h"

#define WORD_VALUE_LIMIT (UINT32_C(1) << 30)

struct grid {
    struct box window; /* Open at its top and right. Outside it, nothing. */
    double inverse;    /* Of the cell size. */
    int64_t first_column, first_row;
    uint32_t columns, first_word;
};

enum run_flag {
    RUN_ODD = 1,
    RUN_STARTS_RIGHT = 2,
    RUN_FINISHES_RIGHT = 4,
    RUN_UNCERTAIN = 8,
    RUN_ENDS_POLYGON = 16,
    RUN_ENDS_RECORD = 32
};

/* A record is a series of these. A polygon that covers the cell is one run with no vertices. */
struct edge_run {
    uint32_t item;
    uint16_t count, flags;
    struct point vertices[];
};

#define RECORD_UNIT sizeof(struct edge_run)
#define RECORD_PADDING 128 /* After the last, so that this much of each can be loaded ahead. */

struct raster {
    struct grid *grids; /* The first is the top. */
    uint32_t *words;
    char *records;
    size_t bytes;             /* Of the three arrays. Pages past their ends are never touched. */
    atomic_uint other_owners; /* It is freed with the last owner. */
};

static inline uint32_t word_of(enum word_kind kind, size_t value)
{
    return (uint32_t)value << 2 | kind;
}

#endif
