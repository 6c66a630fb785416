/* Which bodies a query may return: `mask`, `exclude` and `where`. All zero passes every body. */
#ifndef SETS_FILTER_H
#define SETS_FILTER_H

#include "sets/body.h"

/* One key of `where`: a value to equal, or a closed range. */
struct condition {
    struct text key;
    const msgpack_object *equal; /* NULL in a range. */
    const msgpack_object *ends[2];
    size_t passes; /* How often a test may have to read the props. */
};

struct filter {
    bool active;
    bool has_mask;
    uint64_t mask;
    const struct id *excluded; /* Sorted. */
    size_t excluded_count;
    const struct condition *conditions;
    size_t condition_count;
};

bool filter_test(const struct filter *filter, const struct body *body, struct budget *budget);

static inline bool filter_passes(const struct filter *filter, const struct body *body,
                                 struct budget *budget)
{
    return !filter->active || filter_test(filter, body, budget);
}

#endif
