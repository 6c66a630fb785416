#include "feature.h"

#include <errno.h>

#include "proto/cursor.h"
#include "proto/value.h"

enum exit_status source_open(struct source *source, const char *path)
{
    bool piped = strcmp(path, "-") == 0;
    *source = (struct source){piped ? stdin : fopen(path, "rb"), piped ? "standard input" : path};
    return source->file ? EXIT_ANSWERED : cli_fail("cannot open %s: %s", path, strerror(errno));
}

void source_close(struct source *source)
{
    if (source->file != stdin)
        fclose(source->file);
}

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
