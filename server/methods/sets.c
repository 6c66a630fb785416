/* create, drop, rename, sets and info. */
#include <stdlib.h>

#include "codec/body_wire.h"
#include "codec/change_wire.h"
#include "codec/fields.h"
#include "codec/id_wire.h"
#include "methods/call_write.h"

static bool read_space(const msgpack_object *value, const struct space **space, struct error *error)
{
    const char *const names[] = {space_plane.name, space_earth.name};
    size_t choice = 0;
    bool read = choice_read(value, "space", names, 2, &choice, error);
    *space = choice == 0 ? &space_plane : &space_earth;
    return read;
}

enum step method_create(struct call *call)
{
    enum {
        SPACE,
        KEEP,
        CELL_SIZE,
        EXIST_OK,
        COUNT
    };
    static const char *const keys[COUNT] = {"space", "keep", "cell_size", "exist_ok"};
    const msgpack_object *options[COUNT];
    struct error *error = &call->error;
    struct change *change = call_change(call);
    double cell_size = 0;
    *change = (struct change){.kind = CHANGE_CREATE, .keep = KEEP_DISK};
    bool prepared = call_read_set_name(call) &&
                    fields_read(call_options(call), "option", keys, COUNT, options, error) &&
                    keep_read(options[KEEP], &change->keep, error) &&
                    (!options[CELL_SIZE] ||
                     positive_read(options[CELL_SIZE], "cell_size", &cell_size, error)) &&
                    flag_read(options[EXIST_OK], "exist_ok", &change->exist_ok, error) &&
                    read_space(options[SPACE], &change->space, error) &&
                    change_prepare_create(change, cell_size, error);
    return prepared ? call_write(call) : STEP_DONE;
}

enum step method_drop(struct call *call)
{
    call_change(call)->kind = CHANGE_DROP;
    return call_read_set_name(call) ? call_write(call) : STEP_DONE;
}

enum step method_rename(struct call *call)
{
    static const char *const key = "keep";
    const msgpack_object *keep;
    struct error *error = &call->error;
    struct change *change = call_change(call);
    *change = (struct change){.kind = CHANGE_RENAME, .keep = KEEP_UNSTATED};
    bool prepared = call_read_set_name(call) &&
                    name_read(call_param(call, 1), "the new name", &change->new_name, error) &&
                    fields_read(call_options(call), "option", &key, 1, &keep, error) &&
                    keep_read(keep, &change->keep, error);
    return prepared ? call_write(call) : STEP_DONE;
}

static int compare_names(const void *a, const void *b)
{
    return text_compare(*(const struct text *)a, *(const struct text *)b);
}

static enum step sort_names(struct task *task)
{
    struct call *call = call_of(task);
    size_t count = *CALL_STATE(call, size_t);
    if (!budget_spend(&task->budget, 64 * count))
        return STEP_WORKER;
    /* The list goes in front of the names, where copy_names left room for it. */
    struct text *names = (struct text *)(void *)call->scratch.data;
    const char *next = (const char *)(names + count);
    for (size_t i = 0; i < count; i++) {
        names[i] = (struct text){next + 1, (unsigned char)*next};
        next += 1 + names[i].size;
    }
    qsort(names, count, sizeof *names, compare_names);
    pack_array(&call->out, count);
    for (size_t i = 0; i < count; i++)
        pack_text(&call->out, names[i]);
    buffer_free(&call->scratch);
    return STEP_DONE;
}

static enum step copy_names(struct task *task)
{
    struct call *call = call_of(task);
    const struct catalogue *catalogue = &task_engine(task)->catalogue;
    struct buffer *copy = &call->scratch;
    *CALL_STATE(call, size_t) = catalogue->sets;
    if (buffer_reserve(copy, (catalogue->sets + 1) * sizeof(struct text)))
        copy->size = catalogue->sets * sizeof(struct text);
    for (const struct link *link = catalogue->entries.first; link; link = link->next) {
        const struct entry *entry = CONTAINER_OF(link, struct entry, link);
        unsigned char size = (unsigned char)entry->name.size;
        if (entry->counted) {
            buffer_append(copy, &size, 1);
            buffer_append(copy, entry->name.bytes, size);
        }
    }
    budget_spend(&task->budget, 4 * catalogue->sets);
    if (buffer_status(copy) == STATUS_OK)
        return task_next(task, sort_names);
    buffer_free(copy);
    error_no_memory(&call->error);
    return STEP_DONE;
}

enum step method_sets(struct call *call)
{
    return task_next(&call->task, copy_names);
}

static enum step describe(struct task *task)
{
    struct call *call = call_of(task);
    const struct set *set = call_set(call);
    if (!set)
        return STEP_DONE;
    struct box bounds = set_bounds(set, &task->budget);
    if (budget_exhausted(&task->budget))
        return STEP_WORKER;
    struct buffer *out = &call->out;
    pack_map(out, 7);
    pack_string(out, "space");
    pack_string(out, set->space->name);
    pack_string(out, "keep");
    pack_string(out, keep_names[set->keep]);
    pack_string(out, "count");
    pack_uint(out, set->table.count);
    pack_string(out, "vertices");
    pack_uint(out, set->vertices);
    pack_string(out, "bounds");
    if (set->table.count == 0)
        pack_nil(out);
    else
        pack_bounds(out, bounds);
    pack_string(out, "cell_size");
    pack_double(out, set_cell_size(set, bounds));
    pack_string(out, "bytes");
    pack_uint(out, set_bytes(set));
    return STEP_DONE;
}

enum step method_info(struct call *call)
{
    return call_read_set_name(call) ? task_read(&call->task, call->set_name, describe) : STEP_DONE;
}
