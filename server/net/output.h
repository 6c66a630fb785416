/* A connection's unsent bytes. Small replies gather into one write; large ones are never copied. */
#ifndef NET_OUTPUT_H
#define NET_OUTPUT_H

#include "engine/engine.h"

struct output {
    uv_stream_t *stream;
    struct engine *engine;
    struct buffer gathered;
    size_t queued_bytes; /* The memory of what is queued on the socket. */
    bool failed;         /* The peer is gone, or memory ran out. */
    /* Called from the loop each time a queued write ends, well or not; also while closing. */
    void (*progressed)(struct output *output);
};

/* Takes the reply's bytes, and leaves it empty. */
void output_add(struct output *output, struct buffer *reply);

/* Sends what has gathered, or leaves it for when `progressed` is called. */
void output_flush(struct output *output);

static inline size_t output_unsent(const struct output *output)
{
    return output->gathered.size + output->stream->write_queue_size;
}

#endif
