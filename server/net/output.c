#include "net/output.h"

#define LARGE_REPLY ((size_t)32 << 10)

static void send_now(struct output *output, struct buffer *bytes)
{
    if (bytes->size > 0 && !output->failed)
        output->failed = !output->stream->kind->send(output->stream, bytes);
    bytes->size = 0;
}

void output_add(struct output *output, struct buffer *reply)
{
    if (reply->size >= LARGE_REPLY) {
        send_now(output, &output->gathered);
        send_now(output, reply);
        return;
    }
    buffer_append(&output->gathered, reply->data, reply->size);
    output->failed |= output->gathered.failure != STATUS_OK;
    reply->size = 0;
}

void output_flush(struct output *output)
{
    if (output->stream->kind->unsent(output->stream) == 0)
        send_now(output, &output->gathered);
}
