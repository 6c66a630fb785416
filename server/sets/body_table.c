#include "sets/body_table.h"

#include "base/mem.h"
#include "base/prefetch.h"

#define COPY_AHEAD 16

struct body_table_key {
    uint32_t hash;
    uint32_t item_plus_one; /* 0 in a free key. */
};

static uint32_t hash_of(const struct body *body)
{
    struct id id = body_id(body);
    return (uint32_t)id_hash(&id);
}

uint32_t body_table_find(const struct body_table *table, const struct id *id)
{
    if (table->count == 0)
        return NO_ITEM;
    uint32_t hash = (uint32_t)id_hash(id);
    size_t mask = table->key_capacity - 1;
    for (size_t at = hash & mask; table->keys[at].item_plus_one; at = (at + 1) & mask) {
        if (table->keys[at].hash != hash)
            continue;
        uint32_t item = table->keys[at].item_plus_one - 1;
        struct id other = body_id(table->bodies[item]);
        if (id_compare(id, &other) == 0)
            return item;
    }
    return NO_ITEM;
}

uint32_t body_table_prefetch(const struct body_table *table, const struct id *id)
{
    uint32_t hash = (uint32_t)id_hash(id);
    prefetch(&table->keys[hash & (table->key_capacity - 1)]);
    return hash;
}

uint32_t body_table_guess(const struct body_table *table, uint32_t hash)
{
    size_t mask = table->key_capacity - 1;
    size_t at = hash & mask;
    while (table->keys[at].item_plus_one && table->keys[at].hash != hash)
        at = (at + 1) & mask;
    return table->keys[at].item_plus_one - 1;
}

static void insert_key(struct body_table *table, struct body_table_key key)
{
    size_t mask = table->key_capacity - 1;
    size_t at = key.hash & mask;
    while (table->keys[at].item_plus_one)
        at = (at + 1) & mask;
    table->keys[at] = key;
}

/* Later keys move up into the hole, so that no tombstones pile up under churn. */
static void remove_key(struct body_table *table, uint32_t item)
{
    size_t mask = table->key_capacity - 1;
    size_t hole = hash_of(table->bodies[item]) & mask;
    while (table->keys[hole].item_plus_one != item + 1)
        hole = (hole + 1) & mask;
    for (size_t at = (hole + 1) & mask; table->keys[at].item_plus_one; at = (at + 1) & mask) {
        if (((at - table->keys[at].hash) & mask) >= ((at - hole) & mask)) {
            table->keys[hole] = table->keys[at];
            hole = at;
        }
    }
    table->keys[hole].item_plus_one = 0;
}

bool body_table_would_grow(const struct body_table *table, size_t more)
{
    return table->count + more > table->key_capacity / 4 * 3;
}

static void grow_keys(struct body_table *table)
{
    struct body_table_key *old = table->keys;
    size_t old_capacity = table->key_capacity;
    table->key_capacity = old_capacity ? 2 * old_capacity : 16;
    table->keys = mem_must_zeroed(table->key_capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].item_plus_one)
            insert_key(table, old[i]);
    }
    mem_free(old);
}

uint32_t body_table_add(struct body_table *table, struct body *body)
{
    if (body_table_would_grow(table, 1))
        grow_keys(table);
    uint32_t item;
    if (table->spare_count > 0) {
        item = table->spare_items[--table->spare_count];
    } else {
        mem_must_reserve(&table->bodies, &table->item_capacity, table->item_count + 1,
                         sizeof(struct body *));
        item = (uint32_t)table->item_count++;
    }
    table->bodies[item] = body;
    insert_key(table, (struct body_table_key){hash_of(body), item + 1});
    table->count++;
    return item;
}

struct body *body_table_remove(struct body_table *table, uint32_t item)
{
    struct body *body = table->bodies[item];
    remove_key(table, item);
    table->bodies[item] = NULL;
    mem_must_reserve(&table->spare_items, &table->spare_capacity, table->spare_count + 1,
                     sizeof item);
    table->spare_items[table->spare_count++] = item;
    table->count--;
    return body;
}

struct body_table body_table_copy(const struct body_table *table)
{
    struct body_table copy = *table;
    copy.item_capacity = table->item_count;
    copy.spare_capacity = table->spare_count;
    copy.bodies = mem_must_copy(table->bodies, table->item_count, sizeof(struct body *));
    copy.spare_items = mem_must_copy(table->spare_items, table->spare_count, sizeof(uint32_t));
    copy.keys = mem_must_copy(table->keys, table->key_capacity, sizeof *table->keys);
    for (size_t i = 0; i < table->item_count; i++) {
        if (i + COPY_AHEAD < table->item_count && table->bodies[i + COPY_AHEAD])
            prefetch(&table->bodies[i + COPY_AHEAD]->references);
        if (table->bodies[i])
            body_retain(table->bodies[i]);
    }
    return copy;
}

size_t body_table_bytes(const struct body_table *table)
{
    return mem_size(table->bodies) + mem_size(table->spare_items) + mem_size(table->keys);
}

void body_table_free(struct body_table *table)
{
    for (size_t i = 0; i < table->item_count; i++)
        body_release(table->bodies[i]);
    mem_free(table->bodies);
    mem_free(table->spare_items);
    mem_free(table->keys);
    *table = (struct body_table){0};
}
