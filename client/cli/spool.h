/* Records set aside in a temporary file, to be taken back in order. All zero is empty. */
#ifndef CLI_SPOOL_H
#define CLI_SPOOL_H

#include "cli.h"

struct spool {
    FILE *file;
    size_t count;
    bool rewound;
    struct buffer bytes;
};

/*
 * A record is a head of a fixed size, which may be 0, and some bytes. On failure, these functions
 * print the reason.
 */
enum exit_status spool_add(struct spool *spool, const void *head, size_t head_size,
                           struct text bytes);

/* Takes the next record; add no more after this. The bytes last until the next call. */
enum exit_status spool_take(struct spool *spool, void *head, size_t head_size, struct text *bytes);

void spool_free(struct spool *spool);

#endif
