#include "sets/roster.h"

#include "base/mem.h"
#include "base/prefetch.h"

struct roster_key {
    uint32_t hash;
    uint32_t item_plus_one; /* 0 in a free key. */
};

static uint32_t hash_of(const struct body *body)
{
    struct id id = body_id(body);
    return (uint32_t)id_hash(&id);
}

uint32_t roster_find(const struct roster *roster, const struct id *id)
{
    if (roster->count == 0)
        return NO_ITEM;
    uint32_t hash = (uint32_t)id_hash(id);
    size_t mask = roster->key_capacity - 1;
    for (size_t at = hash & mask; roster->keys[at].item_plus_one; at = (at + 1) & mask) {
        if (roster->keys[at].hash != hash)
            continue;
        uint32_t item = roster->keys[at].item_plus_one - 1;
        struct id other = body_id(roster->bodies[item]);
        if (id_compare(id, &other) == 0)
            return item;
    }
    return NO_ITEM;
}

uint32_t roster_prefetch(const struct roster *roster, const struct id *id)
{
    uint32_t hash = (uint32_t)id_hash(id);
    prefetch(&roster->keys[hash & (roster->key_capacity - 1)]);
    return hash;
}

uint32_t roster_guess(const struct roster *roster, uint32_t hash)
{
    size_t mask = roster->key_capacity - 1;
    size_t at = hash & mask;
    while (roster->keys[at].item_plus_one && roster->keys[at].hash != hash)
        at = (at + 1) & mask;
    return roster->keys[at].item_plus_one - 1;
}

static void insert_key(struct roster *roster, struct roster_key key)
{
    size_t mask = roster->key_capacity - 1;
    size_t at = key.hash & mask;
    while (roster->keys[at].item_plus_one)
        at = (at + 1) & mask;
    roster->keys[at] = key;
}

/* Later keys move up into the hole, so that no tombstones pile up under churn. */
static void remove_key(struct roster *roster, uint32_t item)
{
    size_t mask = roster->key_capacity - 1;
    size_t hole = hash_of(roster->bodies[item]) & mask;
    while (roster->keys[hole].item_plus_one != item + 1)
        hole = (hole + 1) & mask;
    for (size_t at = (hole + 1) & mask; roster->keys[at].item_plus_one; at = (at + 1) & mask) {
        if (((at - roster->keys[at].hash) & mask) >= ((at - hole) & mask)) {
            roster->keys[hole] = roster->keys[at];
            hole = at;
        }
    }
    roster->keys[hole].item_plus_one = 0;
}

bool roster_would_grow(const struct roster *roster, size_t more)
{
    return roster->count + more > roster->key_capacity / 4 * 3;
}

static void grow_keys(struct roster *roster)
{
    struct roster_key *old = roster->keys;
    size_t old_capacity = roster->key_capacity;
    roster->key_capacity = old_capacity ? 2 * old_capacity : 16;
    roster->keys = mem_must_zeroed(roster->key_capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].item_plus_one)
            insert_key(roster, old[i]);
    }
    mem_free(old);
}

uint32_t roster_add(struct roster *roster, struct body *body)
{
    if (roster_would_grow(roster, 1))
        grow_keys(roster);
    uint32_t item;
    if (roster->spare_count > 0) {
        item = roster->spare_items[--roster->spare_count];
    } else {
        mem_must_reserve(&roster->bodies, &roster->item_capacity, roster->item_count + 1,
                         sizeof(struct body *));
        item = (uint32_t)roster->item_count++;
    }
    roster->bodies[item] = body;
    insert_key(roster, (struct roster_key){hash_of(body), item + 1});
    roster->count++;
    return item;
}

struct body *roster_remove(struct roster *roster, uint32_t item)
{
    struct body *body = roster->bodies[item];
    remove_key(roster, item);
    roster->bodies[item] = NULL;
    mem_must_reserve(&roster->spare_items, &roster->spare_capacity, roster->spare_count + 1,
                     sizeof item);
    roster->spare_items[roster->spare_count++] = item;
    roster->count--;
    return body;
}

size_t roster_bytes(const struct roster *roster)
{
    return mem_size(roster->bodies) + mem_size(roster->spare_items) + mem_size(roster->keys);
}

void roster_free(struct roster *roster)
{
    for (size_t i = 0; i < roster->item_count; i++)
        body_release(roster->bodies[i]);
    mem_free(roster->bodies);
    mem_free(roster->spare_items);
    mem_free(roster->keys);
    *roster = (struct roster){0};
}
