/* A growing run of bytes. All zero is an empty buffer with no limit. */
#ifndef PROTO_BUFFER_H
#define PROTO_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "proto/error.h"

struct buffer {
    char *data;
    size_t size, capacity;
    size_t limit; /* It does not grow to hold more than this; 0 is no limit. */
    /* Set by the first append that failed, so that a writer checks once, at its end. */
    enum status failure;
};

/* If a program sets this, all buffers grow through it. It works like realloc, and may refuse. */
extern void *(*buffer_reallocate)(void *data, size_t old_size, size_t new_size);

bool buffer_grow(struct buffer *buffer, size_t extra);
void buffer_free(struct buffer *buffer);

/* Appends text, without its NUL. */
__attribute__((format(printf, 2, 3))) void buffer_printf(struct buffer *buffer, const char *format,
                                                         ...);

/* Forgets the first `count` bytes. */
void buffer_consume(struct buffer *buffer, size_t count);

static inline bool buffer_reserve(struct buffer *buffer, size_t extra)
{
    return extra <= buffer->capacity - buffer->size || buffer_grow(buffer, extra);
}

static inline void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size > 0 && buffer_reserve(buffer, size)) {
        memcpy(buffer->data + buffer->size, bytes, size);
        buffer->size += size;
    }
}

/* STATUS_OK, STATUS_TOO_LARGE or STATUS_NO_MEMORY. */
static inline enum status buffer_status(const struct buffer *buffer)
{
    return buffer->limit && buffer->size > buffer->limit ? STATUS_TOO_LARGE : buffer->failure;
}

/* Goes back to an earlier size, and forgets any failure since. */
static inline void buffer_rewind(struct buffer *buffer, size_t size)
{
    buffer->size = size;
    buffer->failure = STATUS_OK;
}

#endif
