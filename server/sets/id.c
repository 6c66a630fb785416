#include "sets/id.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"

int id_order(const void *a, const void *b)
{
    return id_compare(a, b);
}

void ids_sort(struct id *ids, size_t count)
{
    qsort(ids, count, sizeof *ids, id_order);
}

uint64_t id_hash(const struct id *id)
{
    return id->numeric ? hash_number(id->number) : hash_bytes(id->text.bytes, id->text.size);
}

struct quoted id_quote(const struct id *id)
{
    if (id->text.size > 0)
        return text_quote(id->text);
    struct quoted quoted;
    snprintf(quoted.text, sizeof quoted.text, "%" PRIu64, id->number);
    return quoted;
}
