/* What a file reader hands to `load`. */
#ifndef CLI_FEATURE_H
#define CLI_FEATURE_H

#include <stdio.h>

#include "cli.h"

/* The texts are encoded values, empty where the file has none, and last only for the call. */
struct feature {
    size_t number; /* From 1, in the order of the file. */
    size_t line;   /* Where it starts. */
    struct text id, shape, props;
    size_t depth, values; /* No less than those of the body that it makes. */
    const char *problem;  /* If not NULL, why it cannot be loaded. */
};

struct feature_sink {
    size_t most_bytes; /* A larger feature is not kept in memory. */
    /* Anything but EXIT_ANSWERED stops the reader. */
    enum exit_status (*take)(struct feature_sink *sink, const struct feature *feature);
};

struct source {
    FILE *file;
    const char *name; /* For messages. */
};

/* "-" is standard input. Says why if it fails. */
enum exit_status source_open(struct source *source, const char *path);
void source_close(struct source *source);

/* The encoded value of a key in an encoded map. Empty if it is missing or nil. */
struct text encoded_member(struct text map, const char *key);

#endif
