#include "sets/expiry.h"

#include <math.h>

#include "base/mem.h"

struct due {
    double rank; /* When to look at the item next. */
    double deadline;
    uint32_t item;
};

static void put_at(struct expiry *expiry, size_t position, struct due due)
{
    expiry->heap[position] = due;
    expiry->positions[due.item] = (uint32_t)position;
}

/* Fills the hole at `position` with `due`, moving it up or down as far as it must go. */
static void settle(struct expiry *expiry, size_t position, struct due due)
{
    const struct due *heap = expiry->heap;
    for (; position > 0 && due.rank < heap[(position - 1) / 2].rank; position = (position - 1) / 2)
        put_at(expiry, position, heap[(position - 1) / 2]);
    for (size_t child; (child = 2 * position + 1) < expiry->count; position = child) {
        child += child + 1 < expiry->count && heap[child + 1].rank < heap[child].rank;
        if (due.rank <= heap[child].rank)
            break;
        put_at(expiry, position, heap[child]);
    }
    put_at(expiry, position, due);
}

void expiry_add(struct expiry *expiry, uint32_t item, double deadline)
{
    mem_must_reserve(&expiry->heap, &expiry->capacity, expiry->count + 1, sizeof *expiry->heap);
    mem_must_reserve(&expiry->positions, &expiry->position_capacity, (size_t)item + 1, sizeof item);
    settle(expiry, expiry->count++, (struct due){deadline, deadline, item});
}

void expiry_reset(struct expiry *expiry, uint32_t item, double deadline)
{
    size_t position = expiry->positions[item];
    expiry->heap[position].deadline = deadline;
    if (deadline < expiry->heap[position].rank)
        settle(expiry, position, (struct due){deadline, deadline, item});
}

double expiry_deadline(const struct expiry *expiry, uint32_t item)
{
    return expiry->heap[expiry->positions[item]].deadline;
}

void expiry_remove(struct expiry *expiry, uint32_t item)
{
    size_t position = expiry->positions[item];
    if (position < --expiry->count)
        settle(expiry, position, expiry->heap[expiry->count]);
}

double expiry_next(const struct expiry *expiry)
{
    return expiry->count > 0 ? expiry->heap[0].rank : INFINITY;
}

uint32_t expiry_review(struct expiry *expiry, double now)
{
    struct due top = expiry->heap[0];
    top.rank = top.deadline <= now ? now + 1 : top.deadline;
    settle(expiry, 0, top);
    return top.deadline <= now ? top.item : NOTHING_EXPIRED;
}

size_t expiry_bytes(const struct expiry *expiry)
{
    return expiry->capacity * sizeof *expiry->heap +
           expiry->position_capacity * sizeof *expiry->positions;
}

void expiry_free(struct expiry *expiry)
{
    mem_free(expiry->heap);
    mem_free(expiry->positions);
    *expiry = (struct expiry){0};
}
