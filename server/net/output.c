#include "net/output.h"

#include "base/mem.h"

#define LARGE_REPLY ((size_t)32 << 10)

/* Bytes that the socket would not take at once. */
struct parcel {
    uv_write_t request;
    struct output *output;
    struct buffer bytes;
};

static void parcel_sent(uv_write_t *request, int status)
{
    struct parcel *parcel = CONTAINER_OF(request, struct parcel, request);
    struct output *output = parcel->output;
    output->parcel_bytes -= parcel->bytes.capacity;
    engine_discard_buffer(output->engine, &parcel->bytes);
    mem_free(parcel);
    output->failed |= status < 0;
    output->progressed(output);
}

static void queue_rest(struct output *output, struct buffer *bytes, size_t sent)
{
    struct parcel *parcel = mem_alloc(sizeof *parcel);
    uv_buf_t rest = {.base = bytes->data + sent, .len = bytes->size - sent};
    if (!parcel || uv_write(&parcel->request, output->stream, &rest, 1, parcel_sent)) {
        mem_free(parcel);
        output->failed = true;
        return;
    }
    parcel->output = output;
    parcel->bytes = *bytes;
    output->parcel_bytes += bytes->capacity;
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
