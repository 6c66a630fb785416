#include "methods/inquiry.h"

#include "codec/fields.h"

enum {
    MASK,
    EXCLUDE,
    WHERE,
    PROPS,
    LIMIT,
    MOST_KEYS = WITH_LIMIT + MOST_OWN_OPTIONS
};

bool inquiry_read(struct call *call, const msgpack_object *map, enum inquiry_options options,
                  struct own_options *own)
{
    struct inquiry *inquiry = &call->inquiry;
    *inquiry = (struct inquiry){.limit = SIZE_MAX, .radius = INFINITY};
    call->found.out_of_memory = false;
    if (value_absent(map))
        return true;
    const char *keys[MOST_KEYS] = {"mask", "exclude", "where", "props", "limit"};
    const msgpack_object *values[MOST_KEYS];
    struct error *error = call_error(call);
    size_t count = options;
    for (; own && count < options + MOST_OWN_OPTIONS && own->keys[count - options]; count++)
        keys[count] = own->keys[count - options];
    if (!fields_read(map, "option", keys, count, values, error))
        return false;
    for (size_t i = options; own && i < count; i++)
        own->values[i - options] = values[i];
    return filter_read(&inquiry->filter, values[MASK], values[EXCLUDE], values[WHERE],
                       call_limit(call, LIMIT_ITEMS), call->zone, error) &&
           (options < WITH_PROPS || flag_read(values[PROPS], "props", &inquiry->props, error)) &&
           (options < WITH_LIMIT || count_read(values[LIMIT], "limit", &inquiry->limit, error));
}
