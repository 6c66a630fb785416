/*
 * A fast path for batches of slot grid searches. For each search it lists the few items that are
 * likely to settle it. A block of searches goes through each stage together, so that their cache
 * misses overlap.
 */
#ifndef INDEX_CANDIDATES_H
#define INDEX_CANDIDATES_H

#include "index/slots.h"

#define CANDIDATE_BLOCK 16
#define MOST_CANDIDATES 96

struct candidates {
    /* Every item whose gap is up to this distance is listed. Negative if there were too many. */
    double complete;
    size_t count;
    double gaps[MOST_CANDIDATES]; /* A lower bound on each item's distance. */
    uint32_t items[MOST_CANDIDATES];
};

enum candidate_aim {
    AIM_ALL,    /* All items within the radius. */
    AIM_NEARBY, /* Those that are also within about one cell. */
    AIM_NEAREST /* Of those, the ones that could be the nearest, going by their circles. */
};

/* These take up to CANDIDATE_BLOCK searches, and do a bounded amount of work for each. */
void candidates_around(const struct slots *slots, const struct circle *circles, size_t count,
                       enum candidate_aim aim, struct candidates *each);

/* A ray. */
struct course {
    struct point from, direction;
    double length;
};

void candidates_along(const struct slots *slots, const struct course *courses, size_t count,
                      struct candidates *each);

/*
 * Visits the candidates, nearest first. False if that does not settle it, and a full search must.
 */
static inline bool candidates_visit(struct candidates *candidates, struct search *search)
{
    double *gaps = candidates->gaps;
    for (size_t left = candidates->count; left > 0; left--) {
        size_t best = 0;
        for (size_t i = 1; i < left; i++)
            best = gaps[i] < gaps[best] ? i : best;
        if (gaps[best] > search_reach(search))
            break;
        search->visit(search, candidates->items[best]);
        gaps[best] = gaps[left - 1];
        candidates->items[best] = candidates->items[left - 1];
    }
    return search_reach(search) <= candidates->complete;
}

#endif
