#include "proto/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void *(*buffer_reallocate)(void *data, size_t old_size, size_t new_size);

bool buffer_grow(struct buffer *buffer, size_t extra)
{
    size_t limit = buffer->limit ? buffer->limit : SIZE_MAX / 2;
    if (buffer->failure)
        return false;
    if (extra > limit || buffer->size > limit - extra) {
        buffer->failure = STATUS_TOO_LARGE;
        return false;
    }
    size_t capacity = buffer->capacity ? 2 * buffer->capacity : 256;
    if (capacity < buffer->size + extra)
        capacity = buffer->size + extra;
    if (capacity > limit)
        capacity = limit;
    char *data = buffer_reallocate ? buffer_reallocate(buffer->data, buffer->capacity, capacity)
                                   : realloc(buffer->data, capacity);
    if (!data) {
        buffer->failure = STATUS_NO_MEMORY;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){.limit = buffer->limit};
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    for (size_t wanted = 64; buffer_reserve(buffer, wanted);) {
        size_t room = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        wanted = (size_t)vsnprintf(buffer->data + buffer->size, room, format, arguments) + 1;
        va_end(arguments);
        if (wanted <= room) {
            buffer->size += wanted > 0 ? wanted - 1 : 0;
            return;
        }
    }
}

void buffer_consume(struct buffer *buffer, size_t count)
{
    buffer->size -= count;
    if (buffer->size > 0 && count > 0)
        memmove(buffer->data, buffer->data + count, buffer->size);
}
