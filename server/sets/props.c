#include "sets/props.h"

#include <math.h>

#include "proto/value.h"

static bool is_utf8(const msgpack_object *string, const char *what, struct error *error)
{
    struct text text = {string->via.str.ptr, string->via.str.size};
    return text_is_utf8(text) || error_set(error, STATUS_BAD_REQUEST, "%s %s is not valid UTF-8",
                                           what, text_quote(text).text);
}

static bool check_pair(const msgpack_object_kv *pair, struct error *error)
{
    if (pair->key.type != MSGPACK_OBJECT_STR)
        return error_set(error, STATUS_BAD_REQUEST, "keys must be strings, not %s",
                         value_kind(&pair->key));
    struct text key = {pair->key.via.str.ptr, pair->key.via.str.size};
    return is_utf8(&pair->key, "the key", error) &&
           (props_check(&pair->val, error) || error_locate(error, "key %s", text_quote(key).text));
}

bool props_check(const msgpack_object *value, struct error *error)
{
    switch (value->type) {
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return isfinite(value->via.f64) ||
               error_set(error, STATUS_BAD_REQUEST, "JSON cannot hold %s",
                         isnan(value->via.f64) ? "NaN" : "an infinite number");
    case MSGPACK_OBJECT_STR:
        return is_utf8(value, "the string", error);
    case MSGPACK_OBJECT_ARRAY:
        for (uint32_t i = 0; i < value->via.array.size; i++) {
            if (!props_check(&value->via.array.ptr[i], error))
                return error_locate(error, "element %u", i);
        }
        return true;
    case MSGPACK_OBJECT_MAP:
        for (uint32_t i = 0; i < value->via.map.size; i++) {
            if (!check_pair(&value->via.map.ptr[i], error))
                return false;
        }
        return true;
    case MSGPACK_OBJECT_BIN:
    case MSGPACK_OBJECT_EXT:
        return error_set(error, STATUS_BAD_REQUEST, "JSON cannot hold %s", value_kind(value));
    default:
        return true;
    }
}

void props_pack(struct buffer *out, const msgpack_object *value)
{
    if (value_is_array(value)) {
        pack_array(out, value->via.array.size);
        for (uint32_t i = 0; i < value->via.array.size && !out->failure; i++)
            props_pack(out, &value->via.array.ptr[i]);
    } else if (value_is_map(value)) {
        pack_map(out, value->via.map.size);
        for (uint32_t i = 0; i < value->via.map.size && !out->failure; i++) {
            props_pack(out, &value->via.map.ptr[i].key);
            props_pack(out, &value->via.map.ptr[i].val);
        }
    } else if (value_is_float(value)) {
        pack_double(out, value->via.f64);
    } else {
        msgpack_pack_object(PACKER(out), *value);
    }
}

/* A double cannot tell large integers apart; long double can. */
static bool wide_number(const msgpack_object *value, long double *number)
{
    if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        *number = (long double)value->via.u64;
    else if (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        *number = (long double)value->via.i64;
    else if (value_is_float(value))
        *number = value->via.f64;
    else
        return false;
    return true;
}

bool props_order(const msgpack_object *a, const msgpack_object *b, int *order)
{
    long double numbers[2];
    struct text texts[2];
    if (wide_number(a, &numbers[0]) && wide_number(b, &numbers[1]))
        *order = (numbers[0] > numbers[1]) - (numbers[0] < numbers[1]);
    else if (value_text(a, &texts[0]) && value_text(b, &texts[1]))
        *order = text_compare(texts[0], texts[1]);
    else
        return false;
    return true;
}

static bool maps_equal(struct cursor map, const msgpack_object_map *pairs)
{
    for (uint32_t i = 0; i < pairs->size; i++) {
        struct cursor found = map;
        struct text key;
        if (!value_text(&pairs->ptr[i].key, &key) || !cursor_find(&found, key) ||
            !props_equal(found, &pairs->ptr[i].val))
            return false;
    }
    return true;
}

bool props_equal(struct cursor cursor, const msgpack_object *value)
{
    const struct cursor start = cursor;
    msgpack_object head;
    int order;
    if (!cursor_next(&cursor, &head))
        return false;
    if (props_order(&head, value, &order))
        return order == 0;
    if (head.type != value->type || head_children(&head) != head_children(value))
        return false;
    if (value_is_map(value))
        return maps_equal(start, &value->via.map);
    for (uint64_t i = 0; i < head_children(value); i++) {
        if (!props_equal(cursor, &value->via.array.ptr[i]))
            return false;
        cursor_skip(&cursor, 1);
    }
    return value->type != MSGPACK_OBJECT_BOOLEAN || head.via.boolean == value->via.boolean;
}
