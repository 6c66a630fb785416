#include "codec/fields.h"

#include <stdio.h>

struct listing {
    char text[160];
};

static struct listing list_words(const char *const *words, size_t count)
{
    struct listing listing = {"none"};
    size_t used = 0;
    for (size_t i = 0; i < count && used < sizeof listing.text; i++)
        used += (size_t)snprintf(listing.text + used, sizeof listing.text - used, "%s%s",
                                 i ? ", " : "", words[i]);
    return listing;
}

static size_t find_word(struct text text, const char *const *words, size_t count)
{
    size_t index = 0;
    while (index < count && !text_is(text, words[index]))
        index++;
    return index;
}

bool fields_read(const msgpack_object *map, const char *noun, const char *const *keys, size_t count,
                 const msgpack_object **values, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        values[i] = NULL;
    if (value_absent(map))
        return true;
    if (!value_is_map(map))
        return error_set(error, STATUS_BAD_REQUEST, "expected a map of %ss, not %s", noun,
                         value_kind(map));
    uint32_t seen = 0;
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        struct text key;
        if (!value_text(&pair->key, &key))
            return error_set(error, STATUS_BAD_REQUEST, "%ss must be strings, not %s", noun,
                             value_kind(&pair->key));
        size_t index = find_word(key, keys, count);
        if (index == count)
            return error_set(error, STATUS_BAD_REQUEST, "unknown %s %s (known: %s)", noun,
                             text_quote(key).text, list_words(keys, count).text);
        if (seen & 1U << index)
            return error_set(error, STATUS_BAD_REQUEST, "%s \"%s\" is given twice", noun,
                             keys[index]);
        seen |= 1U << index;
        values[index] = value_absent(&pair->val) ? NULL : &pair->val;
    }
    return true;
}

bool magnitude_refuse(double number, const char *what, struct error *error)
{
    if (isfinite(number))
        return error_set(error, STATUS_BAD_GEOMETRY, "%s is %.17g, above 1e15 in magnitude", what,
                         number);
    return error_set(error, STATUS_BAD_GEOMETRY, "%s is %s", what,
                     isnan(number) ? "NaN" : "infinite");
}

bool number_read(const msgpack_object *value, const char *what, double *number, struct error *error)
{
    if (!value_number(value, number))
        return error_set(error, STATUS_BAD_REQUEST, "%s must be a number, not %s", what,
                         value_kind(value));
    return magnitude_check(*number, what, error);
}

bool radius_read(const msgpack_object *value, const char *what, double *radius, struct error *error)
{
    if (!number_read(value, what, radius, error))
        return false;
    return *radius >= 0 || error_set(error, STATUS_BAD_GEOMETRY, "%s is negative", what);
}

bool positive_read(const msgpack_object *value, const char *what, double *number,
                   struct error *error)
{
    return (value_number(value, number) && *number > 0 && *number <= MAX_MAGNITUDE) ||
           error_set(error, STATUS_BAD_REQUEST, "%s must be a number above 0, up to 1e15", what);
}

bool point_read(const msgpack_object *value, struct point *point, struct error *error)
{
    if (!value_is_array(value))
        return error_set(error, STATUS_BAD_REQUEST, "expected [x, y], not %s", value_kind(value));
    if (value->via.array.size < 2)
        return error_set(error, STATUS_BAD_REQUEST, "expected [x, y], but %s missing",
                         value->via.array.size ? "y is" : "both are");
    return number_read(&value->via.array.ptr[0], "x", &point->x, error) &&
           number_read(&value->via.array.ptr[1], "y", &point->y, error);
}

bool points_count(const msgpack_object *points, size_t *count, struct error *error)
{
    *count = 0;
    if (value_is_array(points))
        *count = points->via.array.size;
    else if (points->type != MSGPACK_OBJECT_BIN)
        return error_set(error, STATUS_BAD_REQUEST, "points must be an array or a bin, not %s",
                         value_kind(points));
    else if (points->via.bin.size % PACKED_POINT == 0)
        *count = points->via.bin.size / PACKED_POINT;
    else
        return error_set(error, STATUS_BAD_REQUEST,
                         "packed points take 16 bytes each, but the bin has %u",
                         points->via.bin.size);
    return true;
}

bool flag_read(const msgpack_object *value, const char *what, bool *flag, struct error *error)
{
    if (value_absent(value))
        return true;
    if (value->type != MSGPACK_OBJECT_BOOLEAN)
        return error_set(error, STATUS_BAD_REQUEST, "%s must be true or false, not %s", what,
                         value_kind(value));
    *flag = value->via.boolean;
    return true;
}

bool mask_read(const msgpack_object *value, uint64_t *mask, struct error *error)
{
    uint64_t whole;
    if (value_absent(value))
        return true;
    if (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        *mask = (uint64_t)value->via.i64;
    else if (value_whole(value, &whole))
        *mask = whole;
    else if (value_is_float(value) && value->via.f64 < 0 && value->via.f64 >= -0x1p53 &&
             value->via.f64 == floor(value->via.f64))
        *mask = (uint64_t)(int64_t)value->via.f64;
    else
        return error_set(error, STATUS_BAD_REQUEST, "mask must be a 64-bit integer, not %s",
                         value_kind(value));
    return true;
}

bool count_read(const msgpack_object *value, const char *what, size_t *count, struct error *error)
{
    uint64_t whole;
    if (value_absent(value))
        return true;
    if (!value_whole(value, &whole) || whole == 0)
        return error_set(error, STATUS_BAD_REQUEST, "%s must be a whole number, 1 or more", what);
    *count = whole < SIZE_MAX ? (size_t)whole : SIZE_MAX;
    return true;
}

bool choice_read(const msgpack_object *value, const char *what, const char *const *choices,
                 size_t count, size_t *choice, struct error *error)
{
    struct text text;
    if (value_absent(value))
        return true;
    bool is_text = value_text(value, &text);
    size_t index = is_text ? find_word(text, choices, count) : count;
    if (index == count)
        return error_set(error, STATUS_BAD_REQUEST, "%s must be one of %s, not %s", what,
                         list_words(choices, count).text,
                         is_text ? text_quote(text).text : value_kind(value));
    *choice = index;
    return true;
}

bool list_size_check(size_t size, const char *what, size_t most, struct error *error)
{
    return size <= most || error_set(error, STATUS_TOO_LARGE,
                                     "%zu %s in one request; the limit is %zu", size, what, most);
}

bool list_read(const msgpack_object *value, const char *what, size_t most,
               msgpack_object_array *list, struct error *error)
{
    if (!value_is_array(value))
        return error_set(error, STATUS_BAD_REQUEST, "%s must be an array, not %s", what,
                         value_kind(value));
    *list = value->via.array;
    return list_size_check(list->size, what, most, error);
}
