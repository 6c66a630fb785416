/* Chooses ids, and remembers in a fixed amount of memory which may have been given out. */
#ifndef LOAD_NAMING_H
#define LOAD_NAMING_H

#include "proto/limits.h"
#include "read/feature.h"

struct chosen_id {
    char bytes[MAX_NAME_BYTES + 1];
    size_t size;
    bool is_number; /* The file had it as an integer, and `bytes` are its digits. */
    bool is_row;    /* The file had none. */
    bool is_renamed;
};

/* The server takes 7 and "7" for one id, so this is all that counts. */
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

/* From the property, else the feature's id, else row-N. Another feature may have it. */
void naming_propose(struct naming *naming, const struct feature *feature, struct chosen_id *id);

/* Notes the id. False if it is new for certain; true if it probably is not. */
bool naming_note(struct naming *naming, const struct chosen_id *id);

/* Whether naming_suffix has lately been asked about this id. */
bool naming_is_repeated(const struct naming *naming, const struct chosen_id *id);

/* `base` with the next suffix, from -2 on. It may start again, and then repeat itself. */
struct chosen_id naming_suffix(struct naming *naming, const struct chosen_id *base);

#endif
