#include "sets/change.h"

#include "base/mem.h"
#include "sets/body_wire.h"
#include "sets/fields.h"

#define BODY_COST 64

bool error_no_such_set(struct error *error, struct text name)
{
    return error_set(error, STATUS_NO_SUCH_SET, "there is no set %s", text_quote(name).text);
}

bool change_prepare_create(struct change *change, double cell_hint, struct error *error)
{
    change->set = set_new(change->keep, cell_hint);
    return change->set || error_no_memory(error);
}

static bool make_room(struct change *change, size_t count, struct error *error)
{
    change->bodies = mem_zeroed(count, sizeof(struct body *));
    change->count = change->bodies ? count : 0;
    return change->bodies || error_no_memory(error);
}

bool change_prepare_put(struct change *change, const msgpack_object *bodies,
                        const struct limits *limits, struct error *error)
{
    msgpack_object_array list;
    if (!list_read(bodies, "bodies", limits->of[LIMIT_ITEMS], &list, error) ||
        !make_room(change, list.size, error))
        return false;
    struct body_reader reader = {.limits = limits};
    size_t done = 0;
    for (; done < list.size; done++) {
        change->bodies[done] = body_read(&reader, &list.ptr[done], done, error);
        if (!change->bodies[done])
            break;
    }
    body_reader_free(&reader);
    return done == list.size;
}

bool change_prepare_delete(struct change *change, const struct id *ids, size_t count,
                           struct error *error)
{
    change->ids = ids;
    return make_room(change, count, error);
}

bool change_check(const struct change *change, const struct set *set, struct error *error)
{
    if (change->kind == CHANGE_CREATE) {
        return !set || (change->exist_ok && set->keep == change->keep) ||
               error_set(error, STATUS_EXISTS, "set %s already exists%s",
                         text_quote(change->name).text,
                         change->exist_ok ? " with another keep" : "");
    }
    if (!set)
        return change->kind == CHANGE_DROP || error_no_such_set(error, change->name);
    if (change->kind == CHANGE_PUT && set->roster.count + change->count > MAX_ITEMS)
        return error_set(error, STATUS_TOO_LARGE, "a set may have at most %u bodies", MAX_ITEMS);
    return true;
}

size_t change_cost(const struct change *change, const struct set *set)
{
    bool grows = change->kind == CHANGE_PUT && roster_would_grow(&set->roster, change->count);
    return BODY_COST * change->count + (grows ? 4 * set->roster.count : 0);
}

size_t change_weight(const struct change *change)
{
    const size_t bytes_per_unit = 64;
    size_t weight = 16 * change->count;
    /* Counting is itself work, and a long list is heavy whatever is in it. */
    for (size_t i = 0; i < change->count && i < 4096; i++)
        weight += change->bodies[i] ? body_bytes(change->bodies[i]) / bytes_per_unit : 0;
    if (change->set)
        weight += 16 * change->set->roster.item_count + set_bytes(change->set) / bytes_per_unit;
    return weight;
}

static void apply_rename(struct change *change, struct set **from, struct set **to)
{
    struct set *set = *from;
    if (change->keep != KEEP_UNSTATED)
        set->keep = change->keep;
    else if (*to)
        set->keep = (*to)->keep;
    *from = NULL;
    change->set = *to;
    *to = set;
}

void change_apply(struct change *change, struct set **named, struct set **renamed)
{
    switch (change->kind) {
    case CHANGE_CREATE:
        change->result = !*named;
        if (!*named) {
            *named = change->set;
            change->set = NULL;
        }
        break;
    case CHANGE_DROP:
        change->result = *named != NULL;
        change->set = *named;
        *named = NULL;
        break;
    case CHANGE_RENAME:
        apply_rename(change, named, renamed);
        change->result = true;
        break;
    case CHANGE_PUT:
        for (size_t i = 0; i < change->count; i++)
            change->bodies[i] = set_put(*named, change->bodies[i]);
        change->result = change->count;
        break;
    case CHANGE_DELETE:
        for (size_t i = 0; i < change->count; i++) {
            change->bodies[i] = set_delete(*named, &change->ids[i]);
            change->result += change->bodies[i] != NULL;
        }
        break;
    }
}

void change_free(struct change *change)
{
    for (size_t i = 0; i < change->count; i++)
        body_release(change->bodies[i]);
    mem_free(change->bodies);
    set_free(change->set);
    *change = (struct change){0};
}
