/* A body's id. 7 and "7" are one id, in two spellings. */
#ifndef SETS_ID_H
#define SETS_ID_H

#include <stdint.h>

#include "proto/error.h"
#include "proto/value.h"

struct id {
    uint64_t number;  /* If `numeric`. */
    struct text text; /* Borrowed. Empty if the id was given as a number. */
    bool numeric;
};

/* Integers ascending, then other strings bytewise. */
static inline int id_compare(const struct id *a, const struct id *b)
{
    if (a->numeric && b->numeric)
        return (a->number > b->number) - (a->number < b->number);
    return a->numeric != b->numeric ? b->numeric - a->numeric : text_compare(a->text, b->text);
}

/* For qsort and bsearch. */
int id_order(const void *a, const void *b);
void ids_sort(struct id *ids, size_t count);

uint64_t id_hash(const struct id *id);

/* For messages: 7 or "a7". */
struct quoted id_quote(const struct id *id);

#endif
