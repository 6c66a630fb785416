#include "codec/props_wire.h"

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
