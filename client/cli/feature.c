#include "feature.h"

#include "proto/cursor.h"
#include "proto/value.h"

struct text encoded_member(struct text map, const char *key)
{
    struct text member = {0};
    if (map.size == 0)
        return member;
    struct cursor cursor = {map.bytes, map.bytes + map.size};
    msgpack_object head;
    if (!cursor_find(&cursor, text_of(key)))
        return member;
    const char *start = cursor.at;
    if (cursor_next(&cursor, &head) && !value_absent(&head) &&
        cursor_skip(&cursor, head_children(&head)))
        member = (struct text){start, (size_t)(cursor.at - start)};
    return member;
}
