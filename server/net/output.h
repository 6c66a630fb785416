/* A connection's unsent bytes. Small replies gather into one write; large ones are never copied. */
#ifndef NET_OUTPUT_H
#define NET_OUTPUT_H

#include "net/stream.h"

struct output {
    struct stream *stream;
    struct buffer gathered;
    bool failed; /* The peer is gone, or memory ran out. */
};

/* Takes the reply's bytes, and leaves it empty. */
void output_add(struct output *output, struct buffer *reply);

/* Sends what has gathered, unless the stream still has bytes queued. */
void output_flush(struct output *output);

static inline size_t output_unsent(const struct output *output)
{
    return output->gathered.size + output->stream->kind->unsent(output->stream);
}

#endif
