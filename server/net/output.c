#include "net/output.h"

#include "base/mem.h"

#define LARGE_REPLY ((size_t)32 << 10)

/* Bytes that the socket would not take at once. */
struct queued_write {
    uv_write_t request;
    struct output *output;
    struct buffer bytes;
};

static void write_ended(uv_write_t *request, int status)
{
    struct queued_write *queued = CONTAINER_OF(request, struct queued_write, request);
    struct output *output = queued->output;
    output->queued_bytes -= queued->bytes.capacity;
    scheduler_discard_buffer(&output->engine->scheduler, &queued->bytes);
    mem_free(queued);
    output->failed |= status < 0;
    output->progressed(output);
}

static void queue_rest(struct output *output, struct buffer *bytes, size_t sent)
{
    struct queued_write *queued = mem_alloc(sizeof *queued);
    uv_buf_t rest = {.base = bytes->data + sent, .len = bytes->size - sent};
    if (!queued || uv_write(&queued->request, output->stream, &rest, 1, write_ended)) {
        mem_free(queued);
        output->failed = true;
        return;
    }
    queued->output = output;
    queued->bytes = *bytes;
    output->queued_bytes += bytes->capacity;
    *bytes = (struct buffer){.limit = bytes->limit};
}

static void send_now(struct output *output, struct buffer *bytes)
{
    if (bytes->size > 0 && !output->failed) {
        uv_buf_t all = {.base = bytes->data, .len = bytes->size};
        int sent = uv_try_write(output->stream, &all, 1);
        if (sent < 0 && sent != UV_EAGAIN)
            output->failed = true;
        else if (sent < 0 || (size_t)sent < bytes->size)
            queue_rest(output, bytes, sent < 0 ? 0 : (size_t)sent);
    }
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
    if (output->stream->write_queue_size == 0)
        send_now(output, &output->gathered);
}
