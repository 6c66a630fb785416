#include "codec/id_wire.h"

#include "codec/fields.h"
#include "proto/limits.h"

bool name_read(const msgpack_object *value, const char *what, struct text *name,
               struct error *error)
{
    if (!value_text(value, name))
        return error_set(error, STATUS_BAD_REQUEST, "%s must be a string, not %s", what,
                         value_kind(value));
    if (name->size == 0 || name->size > MAX_NAME_BYTES)
        return error_set(error, STATUS_BAD_REQUEST, "%s must have 1 to %d bytes, not %zu", what,
                         MAX_NAME_BYTES, name->size);
    if (!text_is_utf8(*name))
        return error_set(error, STATUS_BAD_REQUEST, "%s %s is not valid UTF-8", what,
                         text_quote(*name).text);
    return true;
}

/* Whether the text is an integer exactly as it would be printed: "7", but not "007". */
static bool spells_integer(struct text text, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = (unsigned char)text.bytes[i] - (unsigned)'0';
        if (digit > 9 || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, digit, number))
            return false;
    }
    return text.size == 1 || text.bytes[0] != '0';
}

bool id_read(const msgpack_object *value, struct id *id, struct error *error)
{
    *id = (struct id){.numeric = true};
    if (value_whole(value, &id->number))
        return true;
    double number;
    if (value_number(value, &number))
        return error_set(error, STATUS_BAD_REQUEST,
                         "id %.17g must be an integer from 0 to 2^64-1 (as a float, to 2^53)",
                         number);
    if (!value_text(value, &id->text))
        return error_set(error, STATUS_BAD_REQUEST, "id must be a string or an integer, not %s",
                         value_kind(value));
    if (!name_read(value, "id", &id->text, error))
        return false;
    id->numeric = spells_integer(id->text, &id->number);
    return true;
}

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
