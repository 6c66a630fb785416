#include "encoded.h"

static struct cursor cursor_at(struct text value)
{
    return (struct cursor){value.bytes, value.size ? value.bytes + value.size : value.bytes};
}

struct items encoded_items(struct text value, msgpack_object_type type)
{
    struct items items = {cursor_at(value), 0};
    msgpack_object head;
    if (cursor_next(&items.cursor, &head) && head.type == type)
        items.left = (size_t)head_children(&head);
    return items;
}

struct text items_next(struct items *items)
{
    const char *start = items->cursor.at;
    if (items->left == 0 || !cursor_skip(&items->cursor, 1)) {
        items->left = 0;
        return (struct text){"", 0};
    }
    items->left--;
    return (struct text){start, (size_t)(items->cursor.at - start)};
}

msgpack_object encoded_head(struct text value)
{
    struct cursor cursor = cursor_at(value);
    msgpack_object head;
    return cursor_next(&cursor, &head) ? head : (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

struct text encoded_member(struct text map, const char *key)
{
    struct items found = {cursor_at(map), 1};
    found.left = map.size > 0 && cursor_find(&found.cursor, text_of(key));
    struct text member = items_next(&found);
    return encoded_head(member).type == MSGPACK_OBJECT_NIL ? (struct text){"", 0} : member;
}

struct text encoded_string(struct text value)
{
    msgpack_object head = encoded_head(value);
    struct text string = {"", 0};
    value_text(&head, &string);
    return string;
}

double encoded_number(struct text value, double otherwise)
{
    msgpack_object head = encoded_head(value);
    value_number(&head, &otherwise);
    return otherwise;
}

bool encoded_xy(struct text value, double *x, double *y)
{
    struct items items = encoded_elements(value);
    msgpack_object head;
    return items.left >= 2 && cursor_next(&items.cursor, &head) && value_number(&head, x) &&
           cursor_next(&items.cursor, &head) && value_number(&head, y);
}
