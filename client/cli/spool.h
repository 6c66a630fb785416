/* Features set aside in a temporary file, to be taken back in order. All zero is empty. */
#ifndef CLI_SPOOL_H
#define CLI_SPOOL_H

#include <stdio.h>

#include "naming.h"

struct spool {
    FILE *file;
    size_t count;
    bool rewound;
    struct buffer bytes;
};

enum exit_status spool_add(struct spool *spool, const struct feature *feature,
                           const struct chosen_id *id);

/* After the last add. The feature's bytes last until the next call. */
enum exit_status spool_take(struct spool *spool, struct feature *feature, struct chosen_id *id);

void spool_free(struct spool *spool);

#endif
