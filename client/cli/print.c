#include "print.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/value.h"

struct spelt_number spell_number(double number)
{
    struct spelt_number spelt;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(spelt.text, sizeof spelt.text, "%.*g", digits, number);
        if (strtod(spelt.text, NULL) == number)
            break;
    }
    return spelt;
}

/* JSON's escapes. Without quotes they still keep a tab or an escape sequence from acting. */
static void write_escaped(struct text text, bool quoted)
{
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        if (byte == '\n' || byte == '\t')
            fputs(byte == '\n' ? "\\n" : "\\t", stdout);
        else if (byte < 0x20 || byte == 0x7f)
            printf("\\u%04x", byte);
        else if (quoted && (byte == '"' || byte == '\\'))
            printf("\\%c", byte);
        else
            putchar(byte);
    }
}

static void write_json_scalar(const msgpack_object *value)
{
    struct text text;
    if (value_text(value, &text)) {
        putchar('"');
        write_escaped(text, true);
        putchar('"');
    } else if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        printf("%" PRIu64, value->via.u64);
    } else if (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER) {
        printf("%" PRId64, value->via.i64);
    } else if (value_is_float(value) && isfinite(value->via.f64)) {
        struct spelt_number spelt = spell_number(value->via.f64);
        printf("%s%s", spelt.text, strpbrk(spelt.text, ".e") ? "" : ".0");
    } else if (value->type == MSGPACK_OBJECT_BOOLEAN) {
        fputs(value->via.boolean ? "true" : "false", stdout);
    } else {
        fputs("null", stdout);
    }
}

static void write_json(struct cursor *cursor)
{
    msgpack_object head = {0};
    cursor_next(cursor, &head);
    bool map = value_is_map(&head);
    if (!map && !value_is_array(&head)) {
        write_json_scalar(&head);
        return;
    }
    putchar(map ? '{' : '[');
    for (uint64_t i = 0; i < head_children(&head); i++) {
        if (i > 0)
            putchar(map && i % 2 ? ':' : ',');
        write_json(cursor);
    }
    putchar(map ? '}' : ']');
}

/* Nested arrays are flattened, and maps go as JSON. */
static void write_plain(struct cursor *cursor, char separator)
{
    struct cursor after = *cursor;
    msgpack_object head = {0};
    struct text text;
    cursor_next(&after, &head);
    if (value_text(&head, &text)) {
        write_escaped(text, false);
    } else if (value_is_float(&head)) {
        fputs(spell_number(head.via.f64).text, stdout);
    } else if (value_is_array(&head)) {
        for (uint32_t i = 0; i < head.via.array.size; i++) {
            if (i > 0)
                putchar(separator);
            write_plain(&after, separator);
        }
    } else if (!value_absent(&head)) {
        write_json(cursor);
        return;
    }
    *cursor = after;
}

/* Steps into the value if it has this type. */
static bool enter(struct cursor *cursor, msgpack_object_type type, msgpack_object *head)
{
    struct cursor inside = *cursor;
    if (!cursor_next(&inside, head) || head->type != type)
        return false;
    *cursor = inside;
    return true;
}

void print_json(struct cursor *value)
{
    write_json(value);
    putchar('\n');
}

void print_line(struct cursor *value)
{
    msgpack_object head;
    if (!enter(value, MSGPACK_OBJECT_NIL, &head)) {
        write_plain(value, '\t');
        putchar('\n');
    }
}

void print_point(struct cursor *value)
{
    write_plain(value, ' ');
    putchar('\n');
}

void print_prefixed(struct cursor *value, const char *prefix)
{
    msgpack_object head;
    if (!enter(value, MSGPACK_OBJECT_ARRAY, &head)) {
        print_json(value);
        return;
    }
    for (uint32_t i = 0; i < head.via.array.size; i++) {
        fputs(prefix, stdout);
        write_plain(value, '\t');
        putchar('\n');
    }
}

void print_lines(struct cursor *value)
{
    print_prefixed(value, "");
}

void print_groups(struct cursor *value)
{
    msgpack_object head;
    uint32_t count = enter(value, MSGPACK_OBJECT_ARRAY, &head) ? head.via.array.size : 0;
    for (uint32_t i = 0; i < count; i++) {
        char prefix[16];
        snprintf(prefix, sizeof prefix, "%" PRIu32 "\t", i);
        print_prefixed(value, prefix);
    }
}

static void write_fields(struct cursor *cursor, uint32_t count, int indent)
{
    for (; count > 0; count--) {
        msgpack_object head;
        printf("%*s", indent, "");
        write_plain(cursor, ' ');
        if (enter(cursor, MSGPACK_OBJECT_MAP, &head)) {
            puts(":");
            write_fields(cursor, head.via.map.size, indent + 2);
        } else if (enter(cursor, MSGPACK_OBJECT_NIL, &head)) {
            puts(": none");
        } else {
            fputs(": ", stdout);
            print_point(cursor);
        }
    }
}

void print_fields(struct cursor *value)
{
    msgpack_object head;
    if (enter(value, MSGPACK_OBJECT_MAP, &head))
        write_fields(value, head.via.map.size, 0);
    else
        print_json(value);
}
