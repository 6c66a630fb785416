#include "base/prefetch.h"
#include "geometry/collide/ray.h"
#include "index/shortlist.h"

struct sweep {
    struct search *search;
    struct point direction;
    double width;
};

static void sweep_bucket(const struct bucket *bucket, const struct sweep *sweep)
{
    struct search *search = sweep->search;
    for (uint32_t start = 0; start < bucket->count; start += TILE_CELLS) {
        uint32_t end = bucket->count - start > TILE_CELLS ? start + TILE_CELLS : bucket->count;
        if (!budget_spend(search->budget, 4 + end - start))
            return;
        struct shortlist list;
        list.count = list.taken = 0;
        for (uint32_t i = start; i < end; i++) {
            struct point offset = point_sub(bucket->slots[i].centre, search->centre);
            double along = point_dot(offset, sweep->direction);
            double radius = bucket->slots[i].radius + sweep->width;
            bool near = fabs(point_cross(sweep->direction, offset)) <= radius;
            shortlist_offer(&list, bucket->slots[i].item, along - radius,
                            near & (along >= -radius));
        }
        for (uint32_t item; shortlist_take(&list, search, &item);)
            search->visit(search, item);
    }
}

static void sweep_tile(const struct tile *tile, const struct sweep *sweep)
{
    struct search *search = sweep->search;
    struct point end = point_add(search->centre, point_scale(sweep->direction, search->radius));
    struct box path = box_grown(box_of(search->centre, end), tile->reach + sweep->width);
    struct shortlist list;
    list.count = list.taken = 0;
    size_t work = 4;
    for (uint64_t cells = tile->occupied & tile_window(tile, path); cells; work += 2) {
        unsigned cell = take_cell(&cells);
        double margin = tile->cells[cell].reach + sweep->width;
        double gap = box_entry(box_grown(tile_cell_box(tile, cell), margin), search->centre,
                               sweep->direction);
        if (gap <= search_reach(search)) {
            prefetch(tile->cells[cell].bucket);
            shortlist_offer(&list, cell, gap, true);
        }
    }
    budget_spend(search->budget, work);
    for (uint32_t cell; shortlist_take(&list, search, &cell);) {
        if (tile->cells[cell].finer)
            sweep_tile(tile->cells[cell].finer, sweep);
        if (tile->cells[cell].bucket)
            sweep_bucket(tile->cells[cell].bucket, sweep);
    }
}

void slots_sweep(const struct slots *slots, struct search *search, struct point direction,
                 double width)
{
    double slack = ROUNDING_SLACK * (point_magnitude(search->centre) + search->radius + width);
    /* A ray of no length has no direction, and any will do. */
    if (direction.x == 0 && direction.y == 0)
        direction.x = 1;
    if (slots->root)
        sweep_tile(slots->root, &(struct sweep){search, direction, width + slack});
}
