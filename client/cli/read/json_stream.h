/* Feeds a source to yajl, and knows the line. */
#ifndef READ_JSON_STREAM_H
#define READ_JSON_STREAM_H

#include "json_read.h"
#include "read/source.h"

/* Set the source, and zero the rest. */
struct json_stream {
    struct source *source;
    yajl_handle parser;
    size_t counted, newlines;
    enum exit_status status; /* For a callback that stops the parser, having said why. */
};

/* Any number of values, with comments. Says why if it fails. */
enum exit_status json_stream_run(struct json_stream *stream, const yajl_callbacks *callbacks,
                                 void *context);

/* From a callback. */
size_t json_stream_line(struct json_stream *stream);

#endif
