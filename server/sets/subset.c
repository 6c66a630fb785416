#include "sets/subset.h"

#include "base/mem.h"

#define COMPLETE SIZE_MAX
#define LEAST_LOWEST 256 /* Bodies in a subset of the lowest ids. */
#define SAMPLE_RANK 16
/* More builders than this take turns, so as not to displace subsets that are about to be used. */
#define MOST_UNFINISHED 4
#define MOST_WAITS 1000 /* The others' builders may have gone. */
#define COMMON                                                                                     \
    4 /* A filter that passes one body in this many is not worth slowing the moves for. */
#define STRAYED 8 /* A subset of the lowest ids is built anew once its size is this far out. */

struct subset {
    struct set index;
    struct kept_filter *filter;
    unsigned level;
    struct body *last; /* With a level: retained, for the highest id that belongs. */
    size_t scanned;    /* The items below this have been considered. */
    atomic_uint_least64_t used_at;
};

/* Only orders the uses of subsets. */
static atomic_uint_least64_t uses;

void subset_index_put(struct set *index, struct body *body)
{
    struct id id = body_id(body);
    struct circle circle = body_circle(body, index->space);
    uint32_t item = body_table_find(&index->table, &id);
    if (item == NO_ITEM) {
        body_retain(body);
        slots_insert(&index->slots, body_table_add(&index->table, body), circle);
        return;
    }
    if (index->table.bodies[item] != body) {
        body_retain(body);
        body_release(index->table.bodies[item]);
        index->table.bodies[item] = body;
    }
    slots_move(&index->slots, item, circle.centre, circle.radius);
}

void subset_index_remove(struct set *index, const struct id *id)
{
    uint32_t item = body_table_find(&index->table, id);
    if (item != NO_ITEM) {
        slots_remove(&index->slots, item);
        body_release(body_table_remove(&index->table, item));
    }
}

static size_t size_at_level(const struct set *set, unsigned level)
{
    return set->table.count >> 2 * level;
}

unsigned subset_top_level(const struct set *set)
{
    unsigned level = 0;
    while (size_at_level(set, level + 1) >= LEAST_LOWEST)
        level++;
    return level;
}

static bool has_strayed(const struct set *set, const struct subset *subset)
{
    size_t wanted = size_at_level(set, subset->level);
    size_t size = subset->index.table.count;
    return subset->level > 0 && subset->scanned == COMPLETE &&
           (size < wanted / STRAYED || size > wanted * STRAYED);
}

/* MOST_SUBSETS if there is none. */
static size_t place_of(const struct set *set, struct subset_kind kind)
{
    for (size_t place = 0; set->memberships && place < MOST_SUBSETS; place++) {
        const struct subset *subset = set->subsets[place];
        if (subset && subset->level == kind.level &&
            (kind.level > 0 || text_equal(subset->filter->key, kind.key)))
            return place;
    }
    return MOST_SUBSETS;
}

const struct set *subset_find(const struct set *set, struct subset_kind kind)
{
    size_t place = place_of(set, kind);
    struct subset *subset = place < MOST_SUBSETS ? set->subsets[place] : NULL;
    if (!subset || subset->scanned != COMPLETE || has_strayed(set, subset))
        return NULL;
    subset->used_at = ++uses;
    return &subset->index;
}

static void subset_free(struct subset *subset)
{
    if (!subset)
        return;
    body_table_free(&subset->index.table);
    slots_free(&subset->index.slots);
    kept_filter_free(subset->filter);
    body_release(subset->last);
    mem_free(subset);
}

static void drop(struct set *set, size_t place)
{
    for (size_t item = 0; set->subsets[place] && item < set->membership_capacity; item++)
        set->memberships[item] &= (uint16_t) ~(1U << place);
    subset_free(set->subsets[place]);
    set->subsets[place] = NULL;
}

static void cover_items(struct set *set)
{
    size_t before = set->membership_capacity;
    mem_must_reserve(&set->memberships, &set->membership_capacity, set->table.item_count + 1,
                     sizeof *set->memberships);
    memset(set->memberships + before, 0,
           (set->membership_capacity - before) * sizeof *set->memberships);
}

/* A body whose id has about `rank` lower ones, from an even sample. NULL if there are too few. */
static struct body *body_of_rank(const struct set *set, size_t rank)
{
    struct body *lowest[SAMPLE_RANK + 1] = {0};
    for (size_t item = 0; item < set->table.item_count; item += 1 + rank / SAMPLE_RANK) {
        struct body *body = set->table.bodies[item];
        size_t at = SAMPLE_RANK;
        for (; body && at > 0 && (!lowest[at - 1] || body_compare(body, lowest[at - 1]) < 0); at--)
            lowest[at] = lowest[at - 1];
        lowest[at] = body;
    }
    return lowest[SAMPLE_RANK - 1];
}

static size_t place_to_fill(const struct set *set)
{
    size_t oldest = 0;
    for (size_t place = 0; place < MOST_SUBSETS && set->subsets[oldest]; place++) {
        if (!set->subsets[place] || set->subsets[place]->used_at < set->subsets[oldest]->used_at)
            oldest = place;
    }
    return oldest;
}

/* Returns its place, or MOST_SUBSETS. */
static size_t begin(struct set *set, struct subset_kind kind, struct kept_filter *filter)
{
    struct body *last = kind.level > 0 ? body_of_rank(set, size_at_level(set, kind.level)) : NULL;
    if ((kind.level > 0 && !last) ||
        !mem_has_room_for_cache(set->table.item_count * sizeof *set->memberships))
        return MOST_SUBSETS;
    size_t place = place_to_fill(set);
    drop(set, place);
    cover_items(set);
    struct subset *subset = set->subsets[place] = mem_must_resize(NULL, 1, sizeof *subset);
    *subset = (struct subset){.index.space = set->space,
                              .filter = last ? NULL : filter,
                              .level = kind.level,
                              .last = last,
                              .used_at = ++uses};
    if (last)
        body_retain(last);
    else
        filter->other_owners++;
    return place;
}

static void consider(struct set *set, size_t place, uint32_t item, struct budget *budget)
{
    struct subset *subset = set->subsets[place];
    struct body *body = set->table.bodies[item];
    if (subset->last ? body_compare(body, subset->last) <= 0
                     : filter_passes(&subset->filter->filter, body, budget)) {
        subset_index_put(&subset->index, body);
        set->memberships[item] |= (uint16_t)(1U << place);
        budget_spend(budget, 64);
    }
}

static size_t count_unfinished(const struct set *set)
{
    size_t count = 0;
    for (size_t place = 0; place < MOST_SUBSETS; place++)
        count += set->subsets[place] && set->subsets[place]->scanned != COMPLETE;
    return count;
}

bool subset_build(struct set *set, struct subset_builder *builder, struct budget *budget,
                  uint64_t most_work)
{
    size_t place = place_of(set, subset_kind_of(builder));
    if (place < MOST_SUBSETS && has_strayed(set, set->subsets[place])) {
        drop(set, place);
        place = MOST_SUBSETS;
    }
    if (place == MOST_SUBSETS && !builder->begun) {
        if (count_unfinished(set) >= MOST_UNFINISHED && builder->waits++ < MOST_WAITS)
            return true;
        place = begin(set, subset_kind_of(builder), builder->filter);
    }
    builder->begun = true;
    if (place == MOST_SUBSETS)
        return false;
    struct subset *subset = set->subsets[place];
    if (subset->scanned == COMPLETE)
        return false;
    /* A filter that ran out of budget would leave a body out for good. */
    struct budget own = budget_of(UINT64_MAX);
    for (; subset->scanned < set->table.item_count && own.spent < most_work; subset->scanned++) {
        own.spent += 8;
        if (set->table.bodies[subset->scanned])
            consider(set, place, (uint32_t)subset->scanned, &own);
    }
    budget_spend(budget, own.spent);
    bool too_common = subset->level == 0 && subset->index.table.count > set->table.count / COMMON;
    if (too_common || !mem_has_room_for_cache(0))
        drop(set, place);
    else if (subset->scanned >= set->table.item_count)
        subset->scanned = COMPLETE;
    return set->subsets[place] && subset->scanned != COMPLETE;
}

void subsets_add(struct set *set, uint32_t item)
{
    if (!set->memberships)
        return;
    struct budget unlimited = budget_of(UINT64_MAX);
    cover_items(set);
    for (size_t place = 0; place < MOST_SUBSETS; place++) {
        if (set->subsets[place] && item < set->subsets[place]->scanned)
            consider(set, place, item, &unlimited);
    }
}

void subsets_remove(struct set *set, uint32_t item)
{
    if (!set->memberships)
        return;
    struct id id = body_id(set->table.bodies[item]);
    for (unsigned left = set->memberships[item]; left; left &= left - 1)
        subset_index_remove(&set->subsets[__builtin_ctz(left)]->index, &id);
    set->memberships[item] = 0;
}

void subsets_update(struct set *set, uint32_t item)
{
    for (unsigned left = set->memberships ? set->memberships[item] : 0; left; left &= left - 1)
        subset_index_put(&set->subsets[__builtin_ctz(left)]->index, set->table.bodies[item]);
}

void subsets_copy(struct set *set)
{
    if (!set->memberships)
        return;
    set->memberships =
        mem_must_copy(set->memberships, set->membership_capacity, sizeof *set->memberships);
    for (size_t place = 0; place < MOST_SUBSETS; place++) {
        const struct subset *old = set->subsets[place];
        if (!old)
            continue;
        struct subset *copy = set->subsets[place] = mem_must_resize(NULL, 1, sizeof *copy);
        *copy = (struct subset){.index = {.space = set->space,
                                          .table = body_table_copy(&old->index.table),
                                          .slots = slots_copy(&old->index.slots)},
                                .filter = old->filter,
                                .level = old->level,
                                .last = old->last,
                                .scanned = old->scanned,
                                .used_at = old->used_at};
        if (copy->last)
            body_retain(copy->last);
        else
            copy->filter->other_owners++;
    }
}

size_t subsets_test_count(const struct set *set)
{
    size_t count = 0;
    for (size_t place = 0; set->memberships && place < MOST_SUBSETS; place++) {
        if (set->subsets[place] && set->subsets[place]->filter)
            count += set->subsets[place]->filter->filter.condition_count;
    }
    return count;
}

size_t subsets_bytes(const struct set *set)
{
    size_t bytes = mem_size(set->memberships);
    for (size_t place = 0; set->memberships && place < MOST_SUBSETS; place++) {
        const struct subset *subset = set->subsets[place];
        if (subset)
            bytes += mem_size(subset) + (subset->filter ? subset->filter->zone_bytes : 0) +
                     body_table_bytes(&subset->index.table) + slots_bytes(&subset->index.slots);
    }
    return bytes;
}

void subsets_free(struct set *set)
{
    for (size_t place = 0; place < MOST_SUBSETS; place++) {
        subset_free(set->subsets[place]);
        set->subsets[place] = NULL;
    }
    mem_free(set->memberships);
    set->memberships = NULL;
    set->membership_capacity = 0;
}
