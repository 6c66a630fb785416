#include "index/slots.h"
#include "index/tile.h"

/* Once the best few have tightened the radius, most others fail at a glance in any order. */
#define SORTED_PICKS 4

/* Cells or slots still to look at, each with the least distance at which it could matter. */
struct shortlist {
    double gaps[TILE_CELLS];
    uint32_t names[TILE_CELLS];
    size_t count, taken;
};

static inline double reach_of(const struct search *search)
{
    return search->radius * (1 + ROUNDING_SLACK);
}

static inline void shortlist_offer(struct shortlist *list, uint32_t name, double gap, bool wanted)
{
    list->gaps[list->count] = gap;
    list->names[list->count] = name;
    list->count += wanted;
}

static inline bool shortlist_take(struct shortlist *list, const struct search *search,
                                  uint32_t *name)
{
    if (budget_exhausted(search->budget))
        return false;
    while (list->taken < list->count) {
        size_t first = list->taken++;
        size_t best = first;
        bool sorting = first < SORTED_PICKS;
        for (size_t i = first + 1; sorting && i < list->count; i++)
            best = list->gaps[i] < list->gaps[best] ? i : best;
        double gap = list->gaps[best];
        *name = list->names[best];
        list->gaps[best] = list->gaps[first];
        list->names[best] = list->names[first];
        if (gap <= reach_of(search))
            return true;
        if (sorting)
            break;
    }
    return false;
}

static void search_bucket(const struct bucket *bucket, struct search *search)
{
    for (uint32_t start = 0; start < bucket->count; start += TILE_CELLS) {
        uint32_t end = bucket->count - start > TILE_CELLS ? start + TILE_CELLS : bucket->count;
        if (!budget_spend(search->budget, 4 + end - start))
            return;
        struct shortlist list;
        list.count = list.taken = 0;
        double reach = reach_of(search);
        for (uint32_t i = start; i < end; i++) {
            const struct slot *slot = &bucket->slots[i];
            double gap = point_distance(slot->centre, search->centre) - slot->radius;
            shortlist_offer(&list, slot->item, gap,
                            (gap <= reach) & (slot->marked | !search->marked_only));
        }
        for (uint32_t item; shortlist_take(&list, search, &item);)
            search->visit(search, item);
    }
}

/* The cells that a square about the search's centre meets. */
static uint64_t window(const struct tile *tile, struct point centre, double half_side)
{
    unsigned left = tile_lane(tile, centre.x - half_side, tile->origin.x);
    unsigned right = tile_lane(tile, centre.x + half_side, tile->origin.x);
    unsigned bottom = tile_lane(tile, centre.y - half_side, tile->origin.y);
    unsigned top = tile_lane(tile, centre.y + half_side, tile->origin.y);
    uint64_t columns = (cell_bit(right + 1) - cell_bit(left)) * UINT64_C(0x0101010101010101);
    return columns & UINT64_MAX << TILE_SIDE * bottom &
           UINT64_MAX >> TILE_SIDE * (TILE_SIDE - 1 - top);
}

static inline double cell_gap(const struct tile *tile, unsigned cell, struct point p)
{
    return box_distance(tile_cell_box(tile, cell), p) - tile->cells[cell].reach;
}

static void search_tile(const struct tile *tile, struct search *search);

static inline void search_cell(const struct cell *cell, struct search *search)
{
    if (cell->finer)
        search_tile(cell->finer, search);
    if (cell->bucket)
        search_bucket(cell->bucket, search);
}

static void search_tile(const struct tile *tile, struct search *search)
{
    uint64_t cells = search->marked_only ? tile->marked : tile->occupied;
    unsigned home = tile_cell_at(tile, search->centre);
    double depth = box_depth(tile_cell_box(tile, home), search->centre);
    if (cells & cell_bit(home) && -depth - tile->cells[home].reach <= reach_of(search))
        search_cell(&tile->cells[home], search);

    double reach = reach_of(search);
    if (depth > reach + tile->reach)
        return;
    cells &= ~cell_bit(home) & window(tile, search->centre, reach + tile->reach);
    struct shortlist list;
    list.count = list.taken = 0;
    size_t work = 4;
    for (; cells; work++) {
        unsigned cell = take_cell(&cells);
        double gap = cell_gap(tile, cell, search->centre);
        __builtin_prefetch(tile->cells[cell].bucket);
        shortlist_offer(&list, cell, gap, gap <= reach);
    }
    budget_spend(search->budget, work);
    for (uint32_t cell; shortlist_take(&list, search, &cell);)
        search_cell(&tile->cells[cell], search);
}

bool slots_any_marked(const struct slots *slots)
{
    return slots->root && slots->root->marked;
}

void slots_search(const struct slots *slots, struct search *search)
{
    if (search->marked_only ? slots_any_marked(slots) : slots->root != NULL)
        search_tile(slots->root, search);
}

static uint32_t likely_item(const struct bucket *bucket, struct point p)
{
    uint32_t item = UINT32_MAX;
    double least = INFINITY;
    for (uint32_t i = 0; bucket && i < bucket->count && i < TILE_CELLS; i++) {
        struct point offset = point_sub(bucket->slots[i].centre, p);
        double squared = point_dot(offset, offset);
        item = squared < least ? bucket->slots[i].item : item;
        least = lesser(squared, least);
    }
    return item;
}

void slots_foresee(const struct slots *slots, const struct point *points, size_t count,
                   uint32_t *nearest)
{
    const struct bucket *buckets[SLOTS_FORESIGHT];
    for (size_t i = 0; i < count; i++) {
        buckets[i] = NULL;
        for (const struct tile *tile = slots->root; tile;) {
            const struct cell *cell = &tile->cells[tile_cell_at(tile, points[i])];
            buckets[i] = cell->bucket;
            tile = cell->finer;
        }
        if (buckets[i]) {
            __builtin_prefetch(buckets[i]);
            __builtin_prefetch(buckets[i]->slots + 2);
        }
    }
    for (size_t i = 0; i < count; i++)
        nearest[i] = likely_item(buckets[i], points[i]);
}
