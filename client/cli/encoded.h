/*
 * Reads encoded msgpack values that are known to be complete. An empty text stands for a missing
 * value.
 */
#ifndef CLI_ENCODED_H
#define CLI_ENCODED_H

#include "proto/buffer.h"
#include "proto/cursor.h"
#include "proto/value.h"

static inline struct text text_in(const struct buffer *buffer)
{
    return (struct text){buffer->data, buffer->size};
}

/* The elements of an array, or the keys and values of a map in turn. */
struct items {
    struct cursor cursor;
    size_t left;
};

/* Starts iterating over an array or a map. There are no items if the value has another type. */
struct items encoded_items(struct text value, msgpack_object_type type);

static inline struct items encoded_elements(struct text value)
{
    return encoded_items(value, MSGPACK_OBJECT_ARRAY);
}

static inline struct items encoded_pairs(struct text value)
{
    return encoded_items(value, MSGPACK_OBJECT_MAP);
}

/* The next item, still encoded. Empty after the last. */
struct text items_next(struct items *items);

/* Decodes a value: nil if it is missing, and only the size of an array or map. */
msgpack_object encoded_head(struct text value);

/* Empty if the key is missing or nil. */
struct text encoded_member(struct text map, const char *key);

/* The bytes of a string; empty for anything else. */
struct text encoded_string(struct text value);

double encoded_number(struct text value, double otherwise);

/* Reads a point. False unless the value is an array that starts with two numbers. */
bool encoded_xy(struct text value, double *x, double *y);

#endif
