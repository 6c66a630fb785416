/* Looks at decoded wire values. Nothing here allocates or keeps a pointer. */
#ifndef PROTO_VALUE_H
#define PROTO_VALUE_H

#include <msgpack.h>
#include <stdint.h>

#include "proto/text.h"

/* NULL stands for a value that was left out, which means the same as nil. */
static inline bool value_absent(const msgpack_object *value)
{
    return !value || value->type == MSGPACK_OBJECT_NIL;
}

static inline bool value_is_array(const msgpack_object *value)
{
    return value && value->type == MSGPACK_OBJECT_ARRAY;
}

static inline bool value_is_map(const msgpack_object *value)
{
    return value && value->type == MSGPACK_OBJECT_MAP;
}

static inline bool value_is_float(const msgpack_object *value)
{
    return value->type == MSGPACK_OBJECT_FLOAT64 || value->type == MSGPACK_OBJECT_FLOAT32;
}

/* Any integer or float. */
static inline bool value_number(const msgpack_object *value, double *number)
{
    if (!value)
        return false;
    if (value_is_float(value))
        *number = value->via.f64;
    else if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        *number = (double)value->via.u64;
    else if (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        *number = (double)value->via.i64;
    else
        return false;
    return true;
}

/* A str or a bin. The bytes are not checked. */
static inline bool value_text(const msgpack_object *value, struct text *text)
{
    if (!value)
        return false;
    if (value->type == MSGPACK_OBJECT_STR)
        *text = (struct text){value->via.str.ptr, value->via.str.size};
    else if (value->type == MSGPACK_OBJECT_BIN)
        *text = (struct text){value->via.bin.ptr, value->via.bin.size};
    else
        return false;
    return true;
}

/* An integer from 0 up, or a whole float up to 2^53. */
bool value_whole(const msgpack_object *value, uint64_t *whole);

/* For messages: "a string", "nil". */
const char *value_kind(const msgpack_object *value);

/*
 * Estimates the work of reading the value: 1 for each value in it, and 1 for each 16 bytes of text.
 * Stops counting once it is past `most`.
 */
size_t value_weight(const msgpack_object *value, size_t most);

/* Converts a word to or from little-endian, which packed points and moves are on every machine. */
static inline uint64_t value_little_endian(uint64_t word)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return __builtin_bswap64(word);
#else
    return word;
#endif
}

static inline uint64_t packed_word(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return value_little_endian(word);
}

static inline double packed_double(const char *bytes)
{
    uint64_t word = packed_word(bytes);
    double number;
    memcpy(&number, &word, sizeof number);
    return number;
}

#endif
