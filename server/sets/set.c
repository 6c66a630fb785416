#include "sets/set.h"

#include "base/mem.h"
#include "geometry/core/extent.h"
#include "sets/history.h"
#include "sets/journal.h"
#include "sets/snapshot.h"
#include "sets/subset.h"

static atomic_uint_least64_t last_serial;

void set_start_serials(uint64_t random)
{
    last_serial = random >> 1;
}

struct set *set_new(const struct space *space, enum keep keep, double cell_hint)
{

    struct set *set = mem_alloc(sizeof *set);
    if (set)
        *set = (struct set){
            .space = space, .serial = ++last_serial, .keep = keep, .cell_hint = cell_hint};
    return set;
}

void set_free(struct set *set)
{
    if (set) {
        set_release_contents(set);
        expiry_free(&set->expiry);
        journals_close(set);
    }
    mem_free(set);
}

static inline size_t zone_vertices(const struct body *body)
{
    return body_is_zone(body) ? body->shape->vertex_count : 0;
}

static void index_body(struct set *set, uint32_t item)
{
    struct body *body = set->table.bodies[item];
    body->item = item;
    body->generation = set->generation & GENERATION_MASK;
    if (set->space->flat)
        body_learn_form(body);
    subsets_add(set, item);
    if (set->journals)
        journals_note(set, body);
    slots_insert(&set->slots, item, body_circle(body, set->space));
    if (body->ttl > 0)
        expiry_add(&set->expiry, item, set->now + body->ttl);
    set->vertices += body_vertices(body);
    set->body_bytes += body_bytes(body);
    set->unshared_bytes += mem_size(body);
    set->zone_count += body_is_zone(body);
    set->zone_vertices += zone_vertices(body);
    set->zone_changes += zone_vertices(body);
}

static void unindex_body(struct set *set, uint32_t item)
{
    const struct body *body = set->table.bodies[item];
    slots_remove(&set->slots, item);
    subsets_remove(set, item);
    if (set->journals)
        journals_note(set, set->table.bodies[item]);
    if (body->ttl > 0)
        expiry_remove(&set->expiry, item);
    set->vertices -= body_vertices(body);
    set->body_bytes -= body_bytes(body);
    set->unshared_bytes -= mem_size(body);
    set->zone_count -= body_is_zone(body);
    set->zone_vertices -= zone_vertices(body);
    set->zone_changes += zone_vertices(body);
}

struct body *set_put(struct set *set, struct body *body)
{
    struct id id = body_id(body);
    uint32_t item = body_table_find(&set->table, &id);
    struct body *old = NULL;
    if (item == NO_ITEM) {
        item = body_table_add(&set->table, body);
    } else {
        unindex_body(set, item);
        old = set->table.bodies[item];
        set->table.bodies[item] = body;
    }
    index_body(set, item);
    return old;
}

void set_put_until(struct set *set, struct body *body, double deadline)
{
    set->now = deadline;
    body_release(set_put(set, body));
    if (body->ttl > 0)
        expiry_reset(&set->expiry, body->item, deadline);
}

struct body *set_delete(struct set *set, const struct id *id)
{
    uint32_t item = body_table_find(&set->table, id);
    return item == NO_ITEM ? NULL : set_remove(set, item);
}

struct body *set_remove(struct set *set, uint32_t item)
{
    unindex_body(set, item);
    return body_table_remove(&set->table, item);
}

struct body *set_own_body(struct set *set, uint32_t item)
{
    struct body *body = set->table.bodies[item];
    if (!set->shares_bodies || body->generation == (set->generation & GENERATION_MASK))
        return body;
    struct body *copy = set->table.bodies[item] = body_copy(body);
    copy->generation = set->generation & GENERATION_MASK;
    set->body_bytes += mem_size(copy) - mem_size(body);
    set->unshared_bytes += mem_size(copy) - mem_size(body);
    subsets_update(set, item);
    body_release(body);
    return copy;
}

void set_move(struct set *set, uint32_t item, struct point position, const double *angle)
{
    struct body *body = set_own_body(set, item);
    if (body->ttl > 0)
        expiry_reset(&set->expiry, item, set->now + body->ttl);
    bool turns = angle && *angle != body->angle;
    if (!turns && point_equal(position, body->pose.position)) {
        body->pose.position = position; /* A zero may have changed its sign. */
        return;
    }
    if (set->journals)
        journals_note(set, body);
    if (set->history)
        history_note_move(set->history, item);
    size_t as_zone = zone_vertices(body);
    body->pose.position = position;
    if (turns)
        body_set_pose(body, position, *angle);
    /* A small shape may be in the raster without being a zone. It then just leaves that. */
    body->in_raster = false;
    body->has_moved = true;
    size_t now_as_zone = zone_vertices(body);
    if (as_zone + now_as_zone > 0) {
        set->zone_count = set->zone_count - (as_zone > 0) + (now_as_zone > 0);
        set->zone_vertices = set->zone_vertices - as_zone + now_as_zone;
        set->zone_changes += as_zone + now_as_zone;
    }
    if (body->form != BODY_ANY) {
        slots_move(&set->slots, item, position, body->radius);
    } else {
        struct circle circle = body_circle(body, set->space);
        slots_move(&set->slots, item, circle.centre, circle.radius);
    }
    if (set->memberships)
        subsets_update(set, item);
}

const struct body *set_find(const struct set *set, const struct id *id)
{
    uint32_t item = body_table_find(&set->table, id);
    return item == NO_ITEM ? NULL : set->table.bodies[item];
}

struct box set_bounds(const struct set *set, struct budget *budget)
{
    struct extent extent;
    extent_begin(&extent, !set->space->flat);
    for (size_t i = 0; i < set->table.item_count && budget_spend(budget, 4); i++) {
        const struct body *body = set->table.bodies[i];
        if (body)
            extent_add(&extent, set->space->bounds(body_solid(body), budget));
    }
    return extent_box(&extent);
}

double set_cell_size(const struct set *set, struct box bounds)
{
    if (set->cell_hint > 0)
        return set->cell_hint;
    if (set->raster)
        return raster_cell_size(set->raster);
    /* A few bodies share cells far larger than they are; their extent says more than that. */
    double extent = greater(bounds.max.x - bounds.min.x, bounds.max.y - bounds.min.y);
    double size = extent > 0 ? extent : 1;
    for (size_t i = 0; set->space->flat && i < set->table.item_count; i++) {
        if (set->table.bodies[i])
            size = lesser(size, slots_cell_size(&set->slots, (uint32_t)i));
    }
    return size;
}

size_t set_bytes(const struct set *set)
{
    return sizeof *set + set->body_bytes + body_table_bytes(&set->table) +
           slots_bytes(&set->slots) + set_cache_bytes(set) + expiry_bytes(&set->expiry) +
           history_bytes(set->history);
}

size_t set_cache_bytes(const struct set *set)
{
    return raster_bytes(set->raster) + run_tree_bytes(set->run_tree) + subsets_bytes(set);
}
