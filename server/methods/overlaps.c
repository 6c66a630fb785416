/* overlaps, for one shape or many. */
#include "codec/fields.h"
#include "codec/shape_wire.h"
#include "methods/runs.h"
#include "methods/table.h"

static size_t answer_overlaps(struct call *call, const struct query *query, size_t most)
{
    struct shape *const *shapes = call->runs.shapes + call->runs.done;
    size_t done = 0;
    if (query->set->space != call->space)
        return error_space_changed(call_error(call), call->set_name);
    for (; done < most && !task_should_pause(call_task(call)) && !call->out.failure; done++) {
        size_t start = call->out.size;
        if (!query_overlaps(query, (struct solid){shapes[done], &pose_none}))
            break;
        inquiry_pack_ids(call, 0, call->found.count);
        if (!inquiry_keep(call, start))
            break;
    }
    return done;
}

/* The list ends with a NULL. */
static void free_shapes(void *list)
{
    for (struct shape **shape = list; *shape; shape++)
        shape_free(*shape);
    mem_free(list);
}

static void discard_shapes(struct call *call)
{
    engine_discard(call_task(call)->engine, free_shapes, call->runs.shapes, 16 * call->runs.count);
}

static enum step read_shapes(struct call *call, const msgpack_object *values)
{
    struct run_state *runs = &call->runs;
    struct error *error = call_error(call);
    struct sketch sketch = {0};
    runs->shapes = mem_zeroed(runs->count + 1, sizeof(struct shape *));
    if (!runs->shapes) {
        error_no_memory(error);
        return STEP_DONE;
    }
    call->clean_up = discard_shapes;
    size_t done = 0;
    for (; done < runs->count; done++) {
        runs->shapes[done] = shape_read(&values[done], call->space,
                                        call_limit(call, LIMIT_VERTICES), &sketch, error);
        if (!runs->shapes[done])
            break;
    }
    sketch_free(&sketch);
    if (done == runs->count)
        return runs_begin(call);
    if (runs->many)
        error_locate(error, "shape %zu", done);
    return STEP_DONE;
}

enum step method_overlaps(struct call *call)
{
    return runs_prepare(call, answer_overlaps, WITH_LIMIT) ? read_shapes(call, call_param(call, 1))
                                                           : STEP_DONE;
}

enum step method_overlaps_many(struct call *call)
{
    msgpack_object_array shapes;
    bool read = runs_prepare(call, answer_overlaps, WITH_LIMIT) &&
                list_read(call_param(call, 1), "shapes", SIZE_MAX, &shapes, call_error(call)) &&
                runs_of_many(call, shapes.size, "shapes");
    return read ? read_shapes(call, shapes.ptr) : STEP_DONE;
}
