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
};

/* From the property, else the feature's id, else row-N. Warns of changes. False if out of memory.
 */
bool naming_choose(struct naming *naming, const struct feature *feature, struct chosen_id *id);

void naming_free(struct naming *naming);

#endif
