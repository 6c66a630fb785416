/* The server's command line. */
#ifndef SERVER_OPTIONS_H
#define SERVER_OPTIONS_H

#include "proto/limits.h"

#define MAX_LISTEN 16

struct options {
    const char *listen[MAX_LISTEN];
    size_t listen_count;
    unsigned threads;
    struct limits limits;
};

enum options_result {
    OPTIONS_RUN,
    OPTIONS_ANSWERED, /* --help or --version was printed. */
    OPTIONS_WRONG     /* The reason was printed. */
};

enum options_result options_parse(struct options *options, int argc, char **argv);

#endif
