/*
 * The first half of a block of searches of the slot grid: for each, the few items that are likely
 * to settle it. The block goes through each stage together, so that its cache misses overlap.
 */
#ifndef INDEX_PROSPECTS_H
#define INDEX_PROSPECTS_H

#include "index/slots.h"

#define PROSPECT_BLOCK 16
#define MOST_PROSPECTS 96

struct prospects {
    double complete; /* Every item whose gap is up to this is listed. Negative if there were too
                        many. */
    size_t count;
    double gaps[MOST_PROSPECTS]; /* The least distance at which each could matter. */
    uint32_t items[MOST_PROSPECTS];
};

enum prospect_aim {
    AIM_ALL,    /* Within the radius. */
    AIM_NEARBY, /* Within the radius and about a cell. */
    AIM_NEAREST /* Of those, the ones whose circles do not lie wholly beyond another. */
};

/* These take up to PROSPECT_BLOCK searches, and do a bounded amount of work for each. */
void prospects_around(const struct slots *slots, const struct circle *circles, size_t count,
                      enum prospect_aim aim, struct prospects *each);

struct course {
    struct point from, direction;
    double length;
};

void prospects_along(const struct slots *slots, const struct course *courses, size_t count,
                     struct prospects *each);

/* Visits them, the least gap first. False if the search must still be made in full. */
static inline bool prospects_visit(struct prospects *prospects, struct search *search)
{
    double *gaps = prospects->gaps;
    for (size_t left = prospects->count; left > 0; left--) {
        size_t best = 0;
        for (size_t i = 1; i < left; i++)
            best = gaps[i] < gaps[best] ? i : best;
        if (gaps[best] > search_reach(search))
            break;
        search->visit(search, prospects->items[best]);
        gaps[best] = gaps[left - 1];
        prospects->items[best] = prospects->items[left - 1];
    }
    return search_reach(search) <= prospects->complete;
}

#endif
