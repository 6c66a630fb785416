#include "proto/cursor.h"

#include "proto/value.h"

/* What a first byte from 0xc0 to 0xdf starts: the type, and the width of the number after it. */
static const struct {
    unsigned char type, width;
} forms[32] = {
    [0x00] = {MSGPACK_OBJECT_NIL, 0},
    [0x02] = {MSGPACK_OBJECT_BOOLEAN, 0},
    [0x03] = {MSGPACK_OBJECT_BOOLEAN, 0},
    [0x04] = {MSGPACK_OBJECT_BIN, 1},
    [0x05] = {MSGPACK_OBJECT_BIN, 2},
    [0x06] = {MSGPACK_OBJECT_BIN, 4},
    [0x07] = {MSGPACK_OBJECT_EXT, 1},
    [0x08] = {MSGPACK_OBJECT_EXT, 2},
    [0x09] = {MSGPACK_OBJECT_EXT, 4},
    [0x0a] = {MSGPACK_OBJECT_FLOAT32, 4},
    [0x0b] = {MSGPACK_OBJECT_FLOAT64, 8},
    [0x0c] = {MSGPACK_OBJECT_POSITIVE_INTEGER, 1},
    [0x0d] = {MSGPACK_OBJECT_POSITIVE_INTEGER, 2},
    [0x0e] = {MSGPACK_OBJECT_POSITIVE_INTEGER, 4},
    [0x0f] = {MSGPACK_OBJECT_POSITIVE_INTEGER, 8},
    [0x10] = {MSGPACK_OBJECT_NEGATIVE_INTEGER, 1},
    [0x11] = {MSGPACK_OBJECT_NEGATIVE_INTEGER, 2},
    [0x12] = {MSGPACK_OBJECT_NEGATIVE_INTEGER, 4},
    [0x13] = {MSGPACK_OBJECT_NEGATIVE_INTEGER, 8},
    [0x14] = {MSGPACK_OBJECT_EXT, 0},
    [0x15] = {MSGPACK_OBJECT_EXT, 0},
    [0x16] = {MSGPACK_OBJECT_EXT, 0},
    [0x17] = {MSGPACK_OBJECT_EXT, 0},
    [0x18] = {MSGPACK_OBJECT_EXT, 0},
    [0x19] = {MSGPACK_OBJECT_STR, 1},
    [0x1a] = {MSGPACK_OBJECT_STR, 2},
    [0x1b] = {MSGPACK_OBJECT_STR, 4},
    [0x1c] = {MSGPACK_OBJECT_ARRAY, 2},
    [0x1d] = {MSGPACK_OBJECT_ARRAY, 4},
    [0x1e] = {MSGPACK_OBJECT_MAP, 2},
    [0x1f] = {MSGPACK_OBJECT_MAP, 4},
};

static void fill(msgpack_object *head, unsigned first, uint64_t number, const char *payload)
{
    uint32_t size = (uint32_t)number;
    unsigned bits = 8U * forms[first - 0xc0].width;
    float single;
    switch (head->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        head->via.boolean = first == 0xc3;
        break;
    case MSGPACK_OBJECT_FLOAT32:
        memcpy(&single, &size, sizeof single);
        head->via.f64 = single;
        break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        if (bits == 0 || number >> (bits - 1) == 0)
            head->type = MSGPACK_OBJECT_POSITIVE_INTEGER;
        else if (bits < 64)
            number |= UINT64_MAX << bits;
        head->via.u64 = number;
        break;
    case MSGPACK_OBJECT_STR:
        head->via.str = (msgpack_object_str){size, payload};
        break;
    case MSGPACK_OBJECT_BIN:
        head->via.bin = (msgpack_object_bin){size, payload};
        break;
    case MSGPACK_OBJECT_EXT:
        size = bits ? size : 1U << (first & 0x0f) >> 4;
        head->via.ext = (msgpack_object_ext){(int8_t)payload[-1], size, payload};
        break;
    case MSGPACK_OBJECT_ARRAY:
        head->via.array = (msgpack_object_array){size, NULL};
        break;
    case MSGPACK_OBJECT_MAP:
        head->via.map = (msgpack_object_map){size, NULL};
        break;
    default:
        head->via.u64 = number;
    }
}

enum head_result cursor_long_head(struct cursor *cursor, msgpack_object *head)
{
    unsigned first = (unsigned char)*cursor->at;
    size_t length = 1;
    if (first == 0xc1)
        return HEAD_INVALID;
    if (first >= 0xe0) {
        head->type = MSGPACK_OBJECT_NEGATIVE_INTEGER;
        head->via.i64 = (int64_t)first - 256;
    } else if (first < 0xc0) {
        head->type = MSGPACK_OBJECT_MAP;
        head->via.map = (msgpack_object_map){first & 0x0f, NULL};
    } else {
        size_t width = forms[first - 0xc0].width;
        head->type = forms[first - 0xc0].type;
        length += width + (head->type == MSGPACK_OBJECT_EXT);
        if (length > (size_t)(cursor->end - cursor->at))
            return HEAD_CUT;
        uint64_t number = 0;
        for (size_t i = 1; i <= width; i++)
            number = number << 8 | (unsigned char)cursor->at[i];
        fill(head, first, number, cursor->at + length);
    }
    cursor->at += length;
    return HEAD_READ;
}

bool cursor_skip(struct cursor *cursor, uint64_t count)
{
    for (; count > 0; count--) {
        msgpack_object head;
        if (!cursor_next(cursor, &head))
            return false;
        count += head_children(&head);
    }
    return true;
}

void cursor_tree(struct cursor *cursor, msgpack_object *tree, msgpack_object **spare)
{
    cursor_next(cursor, tree);
    uint64_t count = head_children(tree);
    if (count == 0)
        return;
    msgpack_object *children = *spare;
    *spare += count;
    if (value_is_map(tree))
        tree->via.map.ptr = (msgpack_object_kv *)(void *)children;
    else
        tree->via.array.ptr = children;
    for (uint64_t i = 0; i < count; i++)
        cursor_tree(cursor, &children[i], spare);
}

bool cursor_find(struct cursor *cursor, struct text key)
{
    struct cursor next = *cursor;
    msgpack_object map;
    bool found = false;
    if (!cursor_next(&next, &map) || !value_is_map(&map))
        return false;
    for (uint32_t left = map.via.map.size; left > 0; left--) {
        msgpack_object name;
        struct text text;
        if (cursor_next(&next, &name) && value_text(&name, &text) && text_equal(text, key)) {
            *cursor = next;
            found = true;
        }
        if (left > 1)
            cursor_skip(&next, 1);
    }
    return found;
}
