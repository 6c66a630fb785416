#include <string.h>

#include "base/mem.h"
#include "index/tile.h"

static void *copy_block(struct slots *copy, const void *block, size_t used, size_t size)
{
    void *copied = memcpy(mem_must_resize(NULL, 1, size), block, used);
    copy->tile_bytes += mem_size(copied);
    return copied;
}

static struct bucket *copy_bucket(struct slots *copy, const struct bucket *bucket,
                                  struct tile *tile)
{
    struct bucket *copied =
        copy_block(copy, bucket, sizeof *bucket + bucket->count * sizeof(struct slot),
                   sizeof *bucket + bucket->capacity * sizeof(struct slot));
    for (uint32_t i = 0; i < copied->count; i++)
        copy->places[copied->slots[i].item] =
            (struct place){.tile = tile, .slot = &copied->slots[i]};
    return copied;
}

static struct tile *copy_tile(struct slots *copy, const struct tile *tile, struct tile *parent)
{
    struct tile *copied = copy_block(copy, tile, sizeof *tile, sizeof *tile);
    copied->parent = parent;
    for (uint64_t left = tile->occupied; left;) {
        struct cell *cell = &copied->cells[take_cell(&left)];
        if (cell->bucket)
            cell->bucket = copy_bucket(copy, cell->bucket, copied);
        if (cell->finer)
            cell->finer = copy_tile(copy, cell->finer, copied);
    }
    return copied;
}

struct slots slots_copy(const struct slots *slots)
{
    struct slots copy = {.places =
                             mem_must_resize(NULL, slots->place_capacity, sizeof *copy.places),
                         .place_capacity = slots->place_capacity};
    if (slots->root)
        copy.root = copy_tile(&copy, slots->root, NULL);
    return copy;
}
