#include "sets/filter.h"

#include <stdlib.h>

#include "codec/fields.h"
#include "sets/props.h"

struct condition {
    struct text key;
    const msgpack_object *equal; /* NULL in a range. */
    const msgpack_object *ends[2];
    size_t passes; /* How often a test may have to read the props. */
};

bool ids_read(const msgpack_object *value, const char *what, size_t most, msgpack_zone *zone,
              struct id **ids, size_t *count, struct error *error)
{
    msgpack_object_array list;
    if (!list_read(value, what, most, &list, error))
        return false;
    *count = list.size;
    *ids = msgpack_zone_malloc(zone, list.size * sizeof **ids);
    if (!*ids)
        return error_no_memory(error);
    for (uint32_t i = 0; i < list.size; i++) {
        if (!id_read(&list.ptr[i], &(*ids)[i], error))
            return error_locate(error, "%s, element %u", what, i);
    }
    return true;
}

static bool read_range(struct condition *condition, const msgpack_object *value,
                       struct error *error)
{
    static const char *const keys[2] = {"min", "max"};
    const msgpack_object **ends = condition->ends;
    int order;
    if (!fields_read(value, "key", keys, 2, ends, error))
        return false;
    for (size_t i = 0; i < 2; i++) {
        if (ends[i] && !props_order(ends[i], ends[i], &order))
            return error_set(error, STATUS_BAD_REQUEST, "%s must be a number or a string, not %s",
                             keys[i], value_kind(ends[i]));
        if (ends[i] && !props_check(ends[i], error))
            return error_locate(error, "%s", keys[i]);
    }
    return !ends[0] || !ends[1] || props_order(ends[0], ends[1], &order) ||
           error_set(error, STATUS_BAD_REQUEST, "min and max must be two numbers or two strings");
}

static bool read_condition(struct condition *condition, const msgpack_object *value,
                           struct error *error)
{
    condition->passes = 1;
    if (value_absent(value))
        return error_set(error, STATUS_BAD_REQUEST, "nil cannot be matched");
    if (value_is_map(value))
        return read_range(condition, value, error);
    condition->equal = value;
    if (value_is_array(value))
        condition->passes += value_weight(value, SIZE_MAX);
    return props_check(value, error);
}

static bool read_where(struct filter *filter, const msgpack_object *where, msgpack_zone *zone,
                       struct error *error)
{
    if (!value_is_map(where))
        return error_set(error, STATUS_BAD_REQUEST, "where must be a map, not %s",
                         value_kind(where));
    struct condition *conditions =
        msgpack_zone_malloc(zone, where->via.map.size * sizeof *conditions);
    if (!conditions)
        return error_no_memory(error);
    for (uint32_t i = 0; i < where->via.map.size; i++) {
        const msgpack_object_kv *pair = &where->via.map.ptr[i];
        struct condition *condition = &conditions[i];
        *condition = (struct condition){0};
        if (!value_text(&pair->key, &condition->key) || !text_is_utf8(condition->key))
            return error_set(error, STATUS_BAD_REQUEST, "the keys of where must be UTF-8 strings");
        if (!read_condition(condition, &pair->val, error))
            return error_locate(error, "where %s", text_quote(condition->key).text);
    }
    filter->conditions = conditions;
    filter->condition_count = where->via.map.size;
    return true;
}

bool filter_read(struct filter *filter, const msgpack_object *mask, const msgpack_object *exclude,
                 const msgpack_object *where, size_t most_ids, msgpack_zone *zone,
                 struct error *error)
{
    *filter = (struct filter){.active = mask || exclude || where, .has_mask = mask != NULL};
    if (exclude) {
        struct id *ids;
        if (!ids_read(exclude, "ids to exclude", most_ids, zone, &ids, &filter->excluded_count,
                      error))
            return false;
        ids_sort(ids, filter->excluded_count);
        filter->excluded = ids;
    }
    return mask_read(mask, &filter->mask, error) &&
           (!where || read_where(filter, where, zone, error));
}

static bool meets(const struct condition *condition, struct text props)
{
    struct cursor cursor = {props.bytes, props.bytes + props.size};
    if (!cursor_find(&cursor, condition->key))
        return false;
    if (condition->equal)
        return props_equal(cursor, condition->equal);
    const msgpack_object *const *ends = condition->ends;
    msgpack_object value;
    int order;
    return cursor_next(&cursor, &value) && !value_absent(&value) &&
           (!ends[0] || (props_order(&value, ends[0], &order) && order >= 0)) &&
           (!ends[1] || (props_order(&value, ends[1], &order) && order <= 0));
}

bool filter_test(const struct filter *filter, const struct body *body, struct budget *budget)
{
    if (filter->has_mask && !(filter->mask & body->mask))
        return false;
    if (filter->excluded_count > 0) {
        struct id id = body_id(body);
        budget_spend(budget, 8);
        if (bsearch(&id, filter->excluded, filter->excluded_count, sizeof id, id_order))
            return false;
    }
    for (size_t i = 0; i < filter->condition_count; i++) {
        const struct condition *condition = &filter->conditions[i];
        if (!budget_spend(budget, condition->passes * (2 + body->props_size / 4)) ||
            !meets(condition, body_props(body)))
            return false;
    }
    return true;
}
