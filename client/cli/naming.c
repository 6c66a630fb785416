#include "naming.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "print.h"
#include "proto/value.h"

/* Keyed by spelling, as the server takes 7 and "7" for one id. */
struct taken_id {
    struct text text;
    size_t last_suffix;
    size_t holder; /* A feature's number, or 0. */
    bool numbered, renamed;
    char bytes[];
};

static int compare_taken(const void *a, const void *b)
{
    return text_compare(((const struct taken_id *)a)->text, ((const struct taken_id *)b)->text);
}

struct taken_id *naming_record(struct naming *naming, const struct chosen_id *id)
{
    struct taken_id *fresh = malloc(sizeof *fresh + id->size);
    if (!fresh)
        return NULL;
    *fresh = (struct taken_id){{fresh->bytes, id->size}, .last_suffix = 1};
    memcpy(fresh->bytes, id->bytes, id->size);
    struct taken_id *const *found = tsearch(fresh, &naming->taken, compare_taken);
    struct taken_id *record = found ? *found : NULL;
    if (record != fresh)
        free(fresh);
    return record;
}

size_t naming_holder(const struct taken_id *record)
{
    return record->holder;
}

/* False if the value is missing, or cannot be an id, which it then says. */
static bool spell(struct text encoded, const struct feature *feature, struct chosen_id *id)
{
    msgpack_object head;
    struct text text;
    uint64_t whole;
    int size = 0;
    if (encoded.size == 0 ||
        !cursor_next(&(struct cursor){encoded.bytes, encoded.bytes + encoded.size}, &head))
        return false;
    id->is_number = value_whole(&head, &whole);
    if (id->is_number) {
        size = snprintf(id->bytes, sizeof id->bytes, "%" PRIu64, whole);
    } else if (head.type == MSGPACK_OBJECT_NEGATIVE_INTEGER) {
        size = snprintf(id->bytes, sizeof id->bytes, "%" PRId64, head.via.i64);
    } else if (value_is_float(&head)) {
        size = snprintf(id->bytes, sizeof id->bytes, "%s", spell_number(head.via.f64).text);
    } else if (!value_text(&head, &text)) {
        cli_warn("feature %zu (line %zu): %s cannot be an id", feature->number, feature->line,
                 value_kind(&head));
    } else if (text.size > MAX_NAME_BYTES) {
        cli_warn("feature %zu (line %zu): an id cannot be longer than %d bytes", feature->number,
                 feature->line, MAX_NAME_BYTES);
    } else {
        memcpy(id->bytes, text.bytes, text.size);
        size = (int)text.size;
    }
    id->size = (size_t)size;
    return size > 0;
}

static void add_suffix(struct text base, size_t number, struct chosen_id *id)
{
    char suffix[24];
    size_t length = (size_t)snprintf(suffix, sizeof suffix, "-%zu", number);
    if (base.size > MAX_NAME_BYTES - length)
        base.size = text_valid_length((struct text){base.bytes, MAX_NAME_BYTES - length});
    memcpy(id->bytes, base.bytes, base.size);
    memcpy(id->bytes + base.size, suffix, length);
    id->size = base.size + length;
    id->is_number = false;
}

void naming_propose(struct naming *naming, const struct feature *feature, struct chosen_id *id)
{
    bool by_property =
        naming->property && spell(encoded_member(feature->props, naming->property), feature, id);
    naming->lacking_property += naming->property && !by_property;
    id->is_row = !by_property && !spell(feature->id, feature, id);
    if (id->is_row)
        add_suffix(text_of("row"), feature->number, id);
}

struct taken_id *naming_take(struct naming *naming, struct taken_id *wanted,
                             const struct feature *feature, struct chosen_id *id)
{
    struct taken_id *record = wanted;
    while (record && record->holder) {
        add_suffix(wanted->text, ++wanted->last_suffix, id);
        record = naming_record(naming, id);
    }
    if (!record)
        return NULL;
    record->holder = feature->number;
    record->numbered = id->is_row;
    record->renamed = record != wanted;
    naming->numbered += record->numbered;
    naming->renamed += record->renamed;
    if (record->renamed)
        cli_warn("feature %zu (line %zu): id %s is repeated, so this one is %s", feature->number,
                 feature->line, text_quote(wanted->text).text, text_quote(record->text).text);
    return record;
}

void naming_give_back(struct naming *naming, struct taken_id *record)
{
    record->holder = 0;
    naming->numbered -= record->numbered;
    naming->renamed -= record->renamed;
}

void naming_free(struct naming *naming)
{
    tdestroy(naming->taken, free);
    naming->taken = NULL;
}
