/* Gives each feature an id that no other has, so that none replaces another. */
#ifndef CLI_NAMING_H
#define CLI_NAMING_H

#include "feature.h"
#include "proto/limits.h"

/* Set `property` (or leave it NULL), and zero the rest. */
struct naming {
    const char *property;
    void *taken;
    size_t numbered, renamed, lacking_property;
};

struct chosen_id {
    char bytes[MAX_NAME_BYTES + 1];
    size_t size;
    bool is_number; /* The file had it as an integer, and `bytes` are its digits. */
    bool is_row;    /* The file had none. */
};

/* From the property, else the feature's id, else row-N. Another feature may have it. */
void naming_propose(struct naming *naming, const struct feature *feature, struct chosen_id *id);

/* What is known of an id. NULL if out of memory. */
struct taken_id *naming_record(struct naming *naming, const struct chosen_id *id);

/* The number of the feature that has it, or 0. */
size_t naming_holder(const struct taken_id *record);

/* Takes the id, or else changes it to one with a suffix and warns. NULL if out of memory. */
struct taken_id *naming_take(struct naming *naming, struct taken_id *wanted,
                             const struct feature *feature, struct chosen_id *id);

/* For a feature that was not loaded after all. */
void naming_give_back(struct naming *naming, struct taken_id *record);

void naming_free(struct naming *naming);

#endif
