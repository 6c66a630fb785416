/* Chooses each feature's id. A Bloom filter of fixed size remembers which may be in use already. */
#ifndef LOAD_NAMING_H
#define LOAD_NAMING_H

#include "proto/limits.h"
#include "read/feature.h"

struct chosen_id {
    char bytes[MAX_NAME_BYTES + 1];
    size_t size;
    bool is_number; /* The file had it as an integer, and `bytes` are its digits. */
    bool is_row;    /* The file had no id, so it is row-N. */
    bool is_renamed;
};

/* The id as text. The server takes 7 and "7" for one id, so ids are compared by this. */
static inline struct text id_text(const struct chosen_id *id)
{
    return (struct text){id->bytes, id->size};
}

struct naming {
    const char *property; /* May be NULL. */
    size_t rows_before;   /* Added to the N of row-N. */
    size_t lacking_property;
    uint64_t *filter;
    struct repeated {
        struct chosen_id id;
        size_t last_suffix;
    } * repeated;
};

/* False if out of memory. */
bool naming_begin(struct naming *naming, const char *property);
void naming_free(struct naming *naming);

/* Proposes an id: the property's value, else the feature's own id, else row-N. It may be in use. */
void naming_propose(struct naming *naming, const struct feature *feature, struct chosen_id *id);

/* Adds the id to the Bloom filter. False if it is certainly new; true if probably seen before. */
bool naming_note(struct naming *naming, const struct chosen_id *id);

/* Whether naming_suffix has lately been asked about this id. */
bool naming_is_repeated(const struct naming *naming, const struct chosen_id *id);

/*
 * `base` with its next suffix: -2, -3 and so on. The counts are in a cache that can forget, so the
 * caller must check that the result is unused.
 */
struct chosen_id naming_suffix(struct naming *naming, const struct chosen_id *base);

#endif
