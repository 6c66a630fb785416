/* Feeds a file to the yajl JSON parser, and keeps track of the line number. */
#ifndef READ_JSON_STREAM_H
#define READ_JSON_STREAM_H

#include "json_read.h"
#include "read/source.h"

/* Set the source, and zero the rest. */
struct json_stream {
    struct source *source;
    yajl_handle parser;
    size_t counted, newlines;
    enum exit_status status; /* Set by a callback that prints an error and stops the parser. */
};

/* Parses any number of JSON values, and allows comments. On failure it prints the reason. */
enum exit_status json_stream_run(struct json_stream *stream, const yajl_callbacks *callbacks,
                                 void *context);

/* The current line number. Call it from a callback. */
size_t json_stream_line(struct json_stream *stream);

#endif
