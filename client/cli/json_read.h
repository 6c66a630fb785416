/* Turns JSON into msgpack, with yajl. */
#ifndef CLI_JSON_READ_H
#define CLI_JSON_READ_H

#include <yajl/yajl_parse.h>

#include "proto/pack.h"

#define JSON_MAX_DEPTH 32

struct json_problem {
    char text[160];
};

/* Set `out`, and zero the rest. The output is invalid if `deepest` ends up past JSON_MAX_DEPTH. */
struct json_packer {
    struct buffer *out;
    size_t depth, deepest, values;
    struct {
        size_t start, count;
    } open[JSON_MAX_DEPTH];
};

/* Their context is a json_packer. */
extern const yajl_callbacks json_packer_callbacks;

/* Appends one JSON value. On failure `out` is as it was. */
bool json_read(struct text json, struct buffer *out, struct json_problem *problem);

/* Why the parser stopped, on one line. */
struct json_problem json_problem_of(yajl_handle parser);

#endif
