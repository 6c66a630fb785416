/*
 * Writes wire values to a buffer with msgpack-c's packer. The packer is made afresh in each
 * call so that the compiler sees its callback and inlines it. Failures stay in the buffer.
 */
#ifndef PROTO_PACK_H
#define PROTO_PACK_H

#include <endian.h>
#include <msgpack.h>
#include <stdint.h>

#include "proto/buffer.h"
#include "proto/text.h"

enum message_type {
    MESSAGE_REQUEST,
    MESSAGE_REPLY,
    MESSAGE_NOTIFICATION
};

static inline int pack_append(void *buffer, const char *bytes, size_t size)
{
    buffer_append(buffer, bytes, size);
    return 0;
}

#define PACKER(buffer) (&(msgpack_packer){(buffer), pack_append})
#define PACK_INLINE __attribute__((flatten)) static inline

PACK_INLINE void pack_nil(struct buffer *out)
{
    msgpack_pack_nil(PACKER(out));
}

PACK_INLINE void pack_bool(struct buffer *out, bool value)
{
    if (value)
        msgpack_pack_true(PACKER(out));
    else
        msgpack_pack_false(PACKER(out));
}

PACK_INLINE void pack_uint(struct buffer *out, uint64_t value)
{
    msgpack_pack_uint64(PACKER(out), value);
}

PACK_INLINE void pack_int(struct buffer *out, int64_t value)
{
    msgpack_pack_int64(PACKER(out), value);
}

PACK_INLINE void pack_double(struct buffer *out, double value)
{
    msgpack_pack_double(PACKER(out), value);
}

PACK_INLINE void pack_array(struct buffer *out, size_t count)
{
    msgpack_pack_array(PACKER(out), count);
}

PACK_INLINE void pack_map(struct buffer *out, size_t count)
{
    msgpack_pack_map(PACKER(out), count);
}

PACK_INLINE void pack_bin_header(struct buffer *out, size_t size)
{
    msgpack_pack_bin(PACKER(out), size);
}

PACK_INLINE void pack_text(struct buffer *out, struct text text)
{
    msgpack_pack_str(PACKER(out), text.size);
    buffer_append(out, text.bytes, text.size);
}

static inline void pack_string(struct buffer *out, const char *string)
{
    pack_text(out, text_of(string));
}

static inline void pack_xy(struct buffer *out, double x, double y)
{
    pack_array(out, 2);
    pack_double(out, x);
    pack_double(out, y);
}

/*
 * For the busiest replies, which reserve their room once: these write at `at` without a check, and
 * return the end of what they wrote.
 */
static inline char *put_short_array(char *at, size_t count_to_15)
{
    *at = (char)(0x90 | count_to_15);
    return at + 1;
}

static inline char *put_double(char *at, double value)
{
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    word = htobe64(word);
    *at = (char)0xcb;
    memcpy(at + 1, &word, sizeof word);
    return at + 1 + sizeof word;
}

/* Starts an array whose length is not known yet. Pass the result to pack_array_close. */
static inline size_t pack_array_open(struct buffer *out)
{
    size_t start = out->size;
    pack_array(out, UINT32_MAX);
    return start;
}

static inline void pack_array_close(struct buffer *out, size_t start, size_t count)
{
    for (size_t i = 0; i < 4 && !out->failure; i++)
        out->data[start + 4 - i] = (char)(count >> (8 * i));
}

#endif
