/* Asks a set about points. Points come in blocks, so that their cache misses overlap. */
#ifndef SETS_QUERY_H
#define SETS_QUERY_H

#include "sets/filter.h"
#include "sets/set.h"

#define QUERY_BLOCK RASTER_BLOCK

/* Scratch space, worth keeping from one query to the next. All zero is empty. */
struct body_list {
    const struct body **bodies;
    size_t count, capacity;
    bool out_of_memory;
};

struct query {
    const struct set *set;
    const struct filter *filter;
    size_t limit; /* On each point's list. */
    struct budget *budget;
    struct body_list *found;
};

struct hit {
    const struct body *body; /* NULL for a miss. */
    struct nearest nearest;
};

/*
 * Both take up to QUERY_BLOCK points and return how many of the first they answered. That is
 * fewer if the budget ran out or the answers grew long, and 0 with query->found->out_of_memory.
 */

/* The bodies that hold each point, in id order: those of point i end at query->found[ends[i]]. */
size_t query_contains(const struct query *query, const struct point *points, size_t count,
                      size_t *ends);

/* The nearest body within the radius; of several, the first by id. */
size_t query_closest(const struct query *query, const struct point *points, size_t count,
                     double radius, struct hit *hits);

void body_list_free(struct body_list *list);

#endif
