/* Which bodies a query may return: `mask`, `exclude` and `where`. All zero passes every body. */
#ifndef SETS_FILTER_H
#define SETS_FILTER_H

#include "sets/body.h"

struct filter {
    bool active;
    bool has_mask;
    uint64_t mask;
    const struct id *excluded; /* Sorted. */
    size_t excluded_count;
    const struct condition *conditions;
    size_t condition_count;
};

/* Any of the values may be NULL. The filter borrows from them and from the zone. */
bool filter_read(struct filter *filter, const msgpack_object *mask, const msgpack_object *exclude,
                 const msgpack_object *where, size_t most_ids, msgpack_zone *zone,
                 struct error *error);

bool filter_test(const struct filter *filter, const struct body *body, struct budget *budget);

static inline bool filter_passes(const struct filter *filter, const struct body *body,
                                 struct budget *budget)
{
    return !filter->active || filter_test(filter, body, budget);
}

/* Reads an array of ids into the zone. */
bool ids_read(const msgpack_object *value, const char *what, size_t most, msgpack_zone *zone,
              struct id **ids, size_t *count, struct error *error);

#endif
