/* watch and unwatch. */
#include "codec/fields.h"
#include "codec/id_wire.h"
#include "codec/watch_wire.h"
#include "methods/query_options.h"

struct watch_state {
    struct watcher *watcher;
    struct text names[2];
    uint64_t id;
};

static struct watch_state *state_of(const struct call *call)
{
    return CALL_STATE(call, struct watch_state);
}

static enum step find_first_pairs(struct task *task)
{
    struct call *call = call_of(task);
    struct watcher *watcher = state_of(call)->watcher;
    struct watch_update update = {.sets = {task_set(task, ZONES), task_set(task, MOVERS)}};
    if (!update.sets[ZONES] || !update.sets[MOVERS]) {
        error_no_such_set(&call->error, state_of(call)->names[update.sets[ZONES] ? MOVERS : ZONES]);
        return STEP_DONE;
    }
    if (update.sets[ZONES]->space != update.sets[MOVERS]->space) {
        error_set(&call->error, STATUS_UNSUPPORTED, "the zones' space is %s, but the movers' is %s",
                  update.sets[ZONES]->space->name, update.sets[MOVERS]->space->name);
        return STEP_DONE;
    }
    enum watch_result result = watch_find_events(&watcher->watch, &update, &task->budget);
    if (result == WATCH_UNFINISHED)
        return STEP_WORKER;
    if (result != WATCH_FOUND) {
        watch_explain(&watcher->watch, result, &call->error);
        return STEP_DONE;
    }
    pack_array(&call->out, 2);
    pack_uint(&call->out, watcher->id);
    watch_pack_events(&watcher->watch, false, &call->out);
    watcher->active = call_reply_fits(call);
    if (watcher->active)
        watch_commit(&watcher->watch);
    return STEP_DONE;
}

static enum step join(struct task *task)
{
    struct call *call = call_of(task);
    const struct text *names = state_of(call)->names;
    if (!watcher_join(state_of(call)->watcher, task_engine(task), &call->owner, names)) {
        error_no_memory(&call->error);
        return STEP_DONE;
    }
    task_read(task, names[ZONES], find_first_pairs);
    return task_also_claim(task, names[MOVERS], ACCESS_READ);
}

static bool copy_value(const msgpack_object *value, msgpack_zone *zone, msgpack_object *copy)
{
    struct buffer packed = {0};
    msgpack_pack_object(PACKER(&packed), *value);
    char *bytes = packed.failure ? NULL : msgpack_zone_malloc_no_align(zone, packed.size);
    size_t size = packed.size;
    if (bytes)
        memcpy(bytes, packed.data, size);
    buffer_free(&packed);
    return bytes && msgpack_unpack(bytes, size, NULL, zone, copy) == MSGPACK_UNPACK_SUCCESS;
}

/* The filter outlives the request, so it is read from a copy, into the watcher's own zone. */
static bool read_options(struct call *call, struct watcher *watcher)
{
    struct watch *watch = &watcher->watch;
    struct error *error = &call->error;
    struct own_options own = {.keys = {"range", "margin"}};
    msgpack_object options = {0};
    if (call_options(call) && !copy_value(call_options(call), watcher->zone, &options))
        return error_no_memory(error);
    msgpack_zone *requests = call->zone;
    call->zone = watcher->zone;
    bool read = query_options_read(call, &options, WITH_FILTERS, &own);
    call->zone = requests;
    watch->filter = call->options.filter;
    watch->most_pairs = call_limit(call, LIMIT_WATCH_PAIRS);
    return read && (!own.values[0] || radius_read(own.values[0], "range", &watch->range, error)) &&
           (!own.values[1] || radius_read(own.values[1], "margin", &watch->margin, error));
}

static void let_go(struct call *call)
{
    struct watcher *watcher = state_of(call)->watcher;
    if (!watcher->active)
        watcher_end(watcher, call_engine(call));
    watcher_release(watcher, call_engine(call));
}

enum step method_watch(struct call *call)
{
    struct watch_state *state = state_of(call);
    struct error *error = &call->error;
    state->watcher = mem_has_room(0) ? watcher_new() : NULL;
    if (!state->watcher) {
        error_no_memory(error);
        return STEP_DONE;
    }
    call->clean_up = let_go;
    bool read = name_read(call_param(call, 0), "the zones' set", &state->names[ZONES], error) &&
                name_read(call_param(call, 1), "the movers' set", &state->names[MOVERS], error) &&
                read_options(call, state->watcher);
    return read ? task_next(&call->task, join) : STEP_DONE;
}

static enum step end_watch(struct task *task)
{
    struct call *call = call_of(task);
    struct link *link = call->owner.watchers.first;
    for (; link && CONTAINER_OF(link, struct watcher, owner_link)->id != state_of(call)->id;
         link = link->next)
        task->budget.spent++;
    pack_bool(&call->out, link != NULL);
    if (link && call_reply_fits(call))
        watcher_end(CONTAINER_OF(link, struct watcher, owner_link), task_engine(task));
    return STEP_DONE;
}

enum step method_unwatch(struct call *call)
{
    if (value_whole(call_param(call, 0), &state_of(call)->id))
        return task_next(&call->task, end_watch);
    error_set(&call->error, STATUS_BAD_REQUEST, "a watch's id must be a whole number, not %s",
              value_kind(call_param(call, 0)));
    return STEP_DONE;
}
