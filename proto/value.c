#include "proto/value.h"

bool value_whole(const msgpack_object *value, uint64_t *whole)
{
    if (!value)
        return false;
    if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        *whole = value->via.u64;
        return true;
    }
    if (!value_is_float(value) || !(value->via.f64 >= 0 && value->via.f64 <= 0x1p53))
        return false;
    *whole = (uint64_t)value->via.f64;
    return (double)*whole == value->via.f64;
}

const char *value_kind(const msgpack_object *value)
{
    switch (value ? value->type : MSGPACK_OBJECT_NIL) {
    case MSGPACK_OBJECT_NIL:
        return "nil";
    case MSGPACK_OBJECT_BOOLEAN:
        return "a boolean";
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return "an integer";
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return "a negative integer";
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return "a float";
    case MSGPACK_OBJECT_STR:
        return "a string";
    case MSGPACK_OBJECT_ARRAY:
        return "an array";
    case MSGPACK_OBJECT_MAP:
        return "a map";
    case MSGPACK_OBJECT_BIN:
        return "a bin";
    default:
        return "an ext";
    }
}

size_t value_weight(const msgpack_object *value, size_t most)
{
    size_t weight = 1;
    struct text text;
    if (value_text(value, &text)) {
        weight += text.size / 16;
    } else if (value->type == MSGPACK_OBJECT_ARRAY) {
        for (uint32_t i = 0; i < value->via.array.size && weight <= most; i++)
            weight += value_weight(&value->via.array.ptr[i], most - weight);
    } else if (value->type == MSGPACK_OBJECT_MAP) {
        for (uint32_t i = 0; i < value->via.map.size && weight <= most; i++) {
            const msgpack_object_kv *pair = &value->via.map.ptr[i];
            weight +=
                value_weight(&pair->key, most - weight) + value_weight(&pair->val, most - weight);
        }
    }
    return weight;
}
