#include "index/slots.h"

#include <float.h>

#include "base/mem.h"
#include "base/prefetch.h"
#include "index/tile.h"

/* The root's cells, four each side of zero, cover every place that a posed shape can reach. */
#define ROOT_CELL_SIZE 0x1p51
#define SPLIT_AT 32
#define FOLD_AT 8

static void place_slot(struct slots *slots, struct tile *tile, struct slot slot);

static bool fits(const struct slot *slot, double cell_size)
{
    return slot->radius <= 2 * cell_size;
}

static bool is_small(const struct slot *slot, const struct tile *tile)
{
    return fits(slot, tile->size / TILE_SIDE);
}

static bool tile_takes(const struct tile *tile, const struct slot *slot)
{
    struct point scaled = point_scale(slot->centre, tile->inverse);
    return fits(slot, tile->size) && scaled.x >= tile->origin.x && scaled.y >= tile->origin.y &&
           scaled.x < tile->origin.x + TILE_SIDE && scaled.y < tile->origin.y + TILE_SIDE;
}

static void release(struct slots *slots, void *block)
{
    slots->tile_bytes -= mem_size(block);
    mem_free(block);
}

static struct tile *tile_new(struct slots *slots, struct point origin, double size)
{
    struct tile *tile = mem_must_zeroed(1, sizeof *tile);
    slots->tile_bytes += mem_size(tile);
    tile->origin = origin;
    tile->size = size;
    tile->inverse = 1 / size;
    return tile;
}

static void cell_resize(struct slots *slots, struct cell *cell, uint32_t groups)
{
    slots->tile_bytes -= mem_size(cell->groups);
    cell->groups = mem_must_resize(cell->groups, groups, sizeof *cell->groups);
    slots->tile_bytes += mem_size(cell->groups);
    for (uint32_t i = cell->capacity / LANES; i < groups; i++)
        cell->groups[i] = empty_group;
    cell->capacity = groups * LANES;
    cell_note_places(cell, slots->places);
}

static void write_slot(struct slot_group *group, uint32_t lane, struct slot slot)
{
    group->x[lane] = slot.centre.x;
    group->y[lane] = slot.centre.y;
    group->radius[lane] = slot.radius;
    group->item[lane] = slot.item | (slot.marked ? SLOT_MARK : 0);
}

static void put_slot(struct slots *slots, struct tile *tile, unsigned cell, uint32_t index,
                     struct slot slot)
{
    struct place place = {&tile->cells[cell].groups[index / LANES], index % LANES,
                          (float)tile->inverse};
    write_slot(place.group, place.lane, slot);
    slots->places[slot.item] = place;
}

/* Notes that a circle of radius `reach` now lies in the cell, or in a finer tile under it. */
static void claim_cell(struct tile *tile, unsigned cell, float reach, bool marked)
{
    tile->occupied |= cell_bit(cell);
    tile->marked |= marked ? cell_bit(cell) : 0;
    if (reach > tile->cells[cell].reach)
        tile->cells[cell].reach = reach;
    if (reach > tile->reach)
        tile->reach = reach;
}

static void set_finer(struct tile *tile, unsigned cell, struct tile *finer)
{
    tile->split &= ~cell_bit(cell);
    tile->cells[cell].finer = finer;
    if (finer) {
        tile->split |= cell_bit(cell);
        finer->parent = tile;
        finer->parent_cell = cell;
        claim_cell(tile, cell, finer->reach, finer->marked != 0);
    }
}

/* If a cell has lost its slots, lowers its reach, and clears its bits if nothing is left. */
static void settle_cell(struct tile *tile, unsigned index)
{
    struct cell *cell = &tile->cells[index];
    if (cell->count > 0)
        return;
    cell->reach = cell->finer ? cell->finer->reach : 0;
    if (!cell->finer) {
        tile->occupied &= ~cell_bit(index);
        tile->marked &= ~cell_bit(index);
    }
}

static struct slot take_slot(struct slots *slots, struct tile *tile, unsigned index,
                             uint32_t position)
{
    struct cell *cell = &tile->cells[index];
    struct slot slot = cell_slot(cell, position);
    uint32_t last = --cell->count;
    put_slot(slots, tile, index, position, cell_slot(cell, last));
    write_slot(&cell->groups[last / LANES], last % LANES, slot_in(&empty_group, 0));
    cell->small -= is_small(&slot, tile);
    tile->slot_count--;
    if (cell->count == 0) {
        release(slots, cell->groups);
        cell->groups = NULL;
        cell->capacity = 0;
    } else if (cell->count < cell->capacity / 4) {
        cell_resize(slots, cell, cell->capacity / LANES / 2);
    }
    return slot;
}

static struct point floor_of(struct point p, double unit)
{
    return (struct point){floor(p.x / unit), floor(p.y / unit)};
}

/* The finest tile inside a cell of `parent` that takes all these slots and the old finer tile. */
static struct tile *tile_for(struct slots *slots, const struct tile *parent,
                             const struct slot *moving, size_t count, const struct tile *old)
{
    struct box centres = box_empty();
    struct slot largest = {0};
    for (size_t i = 0; i < count; i++) {
        centres = box_including(centres, moving[i].centre);
        largest = moving[i].radius > largest.radius ? moving[i] : largest;
    }
    if (old)
        centres = box_including(centres, point_scale(old->origin, old->size));
    double size = parent->size / TILE_SIDE;
    while (point_equal(floor_of(centres.min, size), floor_of(centres.max, size)) &&
           fits(&largest, size / TILE_SIDE) && (!old || size / TILE_SIDE > old->size))
        size /= TILE_SIDE;
    return tile_new(slots, point_scale(floor_of(centres.min, size * TILE_SIDE), TILE_SIDE), size);
}

static void split_cell(struct slots *slots, struct tile *tile, unsigned cell)
{
    struct slot moving[SPLIT_AT];
    size_t count = 0;
    for (uint32_t i = tile->cells[cell].count; i > 0 && count < SPLIT_AT;) {
        struct slot slot = cell_slot(&tile->cells[cell], --i);
        if (is_small(&slot, tile))
            moving[count++] = take_slot(slots, tile, cell, i);
    }
    /* An old tile one step finer would have taken these slots, so there is room above it. */
    struct tile *old = tile->cells[cell].finer;
    struct tile *finer = tile_for(slots, tile, moving, count, old);
    if (old)
        set_finer(finer, tile_cell_at(finer, point_scale(old->origin, old->size)), old);
    set_finer(tile, cell, finer);
    for (size_t i = 0; i < count; i++)
        place_slot(slots, finer, moving[i]);
}

static void place_slot(struct slots *slots, struct tile *tile, struct slot slot)
{
    unsigned cell;
    for (;; tile = tile->cells[cell].finer) {
        cell = tile_cell_at(tile, slot.centre);
        claim_cell(tile, cell, slot.radius, slot.marked);
        if (!tile->cells[cell].finer || !tile_takes(tile->cells[cell].finer, &slot))
            break;
    }
    struct cell *home = &tile->cells[cell];
    if (home->count == home->capacity)
        cell_resize(slots, home, home->count / LANES * 5 / 4 + 1);
    put_slot(slots, tile, cell, home->count++, slot);
    home->small += is_small(&slot, tile);
    tile->slot_count++;
    if (home->small == SPLIT_AT)
        split_cell(slots, tile, cell);
}

/* Gives a tile's few slots, and its one finer tile if it has one, back to its parent. */
static void fold_tile(struct slots *slots, struct tile *tile)
{
    set_finer(tile->parent, tile->parent_cell, NULL);
    for (uint64_t left = tile->occupied; left;) {
        struct tile *finer = tile->cells[take_cell(&left)].finer;
        if (finer)
            set_finer(tile->parent, tile->parent_cell, finer);
    }
    for (uint64_t left = tile->occupied; left;) {
        const struct cell *cell = &tile->cells[take_cell(&left)];
        for (uint32_t i = 0; i < cell->count; i++)
            place_slot(slots, tile->parent, cell_slot(cell, i));
        release(slots, cell->groups);
    }
    settle_cell(tile->parent, tile->parent_cell);
    release(slots, tile);
}

/*
 * A circle's radius plus slack for rounding. The slack also stops cells from being split down to
 * the precision of a double.
 */
static double least_radius(struct circle circle)
{
    return (circle.radius + ROUNDING_SLACK * point_magnitude(circle.centre)) * (1 + ROUNDING_SLACK);
}

void slots_insert(struct slots *slots, uint32_t item, struct circle circle)
{
    mem_must_reserve(&slots->places, &slots->place_capacity, (size_t)item + 1,
                     sizeof *slots->places);
    if (!slots->root) {
        const double corner = -TILE_SIDE / 2.0;
        slots->root = tile_new(slots, (struct point){corner, corner}, ROOT_CELL_SIZE);
    }
    /* With slack to spare, so that the slot still fits after a move. */
    double radius = least_radius(circle) + ROUNDING_SLACK * point_magnitude(circle.centre);
    float rounded = (float)greater(radius * (1 + 2 * FLT_EPSILON), FLT_MIN);
    place_slot(slots, slots->root, (struct slot){cell_snap(circle.centre), rounded, item, true});
}

void slots_remove(struct slots *slots, uint32_t item)
{
    struct place place = slots->places[item];
    struct point centre = slot_in(place.group, place.lane).centre;
    struct tile *tile = slots->root;
    while (tile->inverse != place.inverse)
        tile = tile->cells[tile_cell_at(tile, centre)].finer;
    unsigned cell = tile_cell_at(tile, centre);
    take_slot(slots, tile, cell,
              (uint32_t)(place.group - tile->cells[cell].groups) * LANES + place.lane);
    settle_cell(tile, cell);
    while (tile->parent && tile->slot_count <= FOLD_AT && __builtin_popcountll(tile->split) <= 1) {
        struct tile *parent = tile->parent;
        fold_tile(slots, tile);
        tile = parent;
    }
}

static bool in_one_cell(double inverse, double a, double b)
{
    double cell = (double)cell_floor(a * inverse);
    return (b * inverse >= cell) & (b * inverse < cell + 1);
}

void slots_move(struct slots *slots, uint32_t item, struct point to, double radius)
{
    struct place place = slots->places[item];
    struct slot slot = slot_in(place.group, place.lane);
    struct point centre = cell_snap(to);
    if (in_one_cell(place.inverse, slot.centre.x, centre.x) &
        in_one_cell(place.inverse, slot.centre.y, centre.y) &
        (least_radius((struct circle){to, radius}) <= slot.radius) & slot.marked) {
        place.group->x[place.lane] = centre.x;
        place.group->y[place.lane] = centre.y;
        return;
    }
    slots_remove(slots, item);
    slots_insert(slots, item, (struct circle){to, radius});
}

void slots_prefetch(const struct slots *slots, uint32_t item)
{
    const struct slot_group *group = slots->places[item].group;
    prefetch(group->x);
    prefetch(group->item);
}

static void mark_tile(struct tile *tile, bool (*is_marked)(const void *, uint32_t),
                      const void *context)
{
    tile->marked = 0;
    for (uint64_t left = tile->occupied; left;) {
        unsigned index = take_cell(&left);
        struct cell *cell = &tile->cells[index];
        bool any = false;
        if (cell->finer) {
            mark_tile(cell->finer, is_marked, context);
            any = cell->finer->marked != 0;
        }
        for (uint32_t i = 0; i < cell->count; i++) {
            struct slot slot = cell_slot(cell, i);
            slot.marked = is_marked(context, slot.item);
            write_slot(&cell->groups[i / LANES], i % LANES, slot);
            any |= slot.marked;
        }
        tile->marked |= any ? cell_bit(index) : 0;
    }
}

void slots_mark(struct slots *slots, bool (*is_marked)(const void *context, uint32_t item),
                const void *context)
{
    if (slots->root)
        mark_tile(slots->root, is_marked, context);
}

double slots_cell_size(const struct slots *slots, uint32_t item)
{
    return 1 / (double)slots->places[item].inverse;
}

size_t slots_bytes(const struct slots *slots)
{
    return slots->tile_bytes + mem_size(slots->places);
}

static void free_tile(struct tile *tile)
{
    for (uint64_t left = tile ? tile->occupied : 0; left;) {
        struct cell *cell = &tile->cells[take_cell(&left)];
        mem_free(cell->groups);
        free_tile(cell->finer);
    }
    mem_free(tile);
}

void slots_free(struct slots *slots)
{
    free_tile(slots->root);
    mem_free(slots->places);
    *slots = (struct slots){0};
}
