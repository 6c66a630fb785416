/* put, move, delete, get, centroid and measure. */
#include "codec/body_wire.h"
#include "codec/change_wire.h"
#include "codec/fields.h"
#include "codec/id_wire.h"
#include "methods/call_write.h"

static enum step write_bodies(struct call *call, enum change_kind kind)
{
    struct change *change = call_change(call);
    change->kind = kind;
    change->space = call->space;
    bool prepared = call_read_set_name(call) &&
                    change_read_bodies(change, call_param(call, 1), &call_engine(call)->limits,
                                       call->zone, &call->error);
    return prepared ? call_write(call) : STEP_DONE;
}

enum step method_put(struct call *call)
{
    return write_bodies(call, CHANGE_PUT);
}

enum step method_move(struct call *call)
{
    return write_bodies(call, CHANGE_MOVE);
}

enum step method_delete(struct call *call)
{
    return write_bodies(call, CHANGE_DELETE);
}

static enum step ask_about_body(struct call *call, step_function *answer)
{
    if (!call_read_set_name(call) ||
        !id_read(call_param(call, 1), CALL_STATE(call, struct id), &call->error) ||
        !call_read_options(call, call_options(call), NULL, 0, NULL))
        return STEP_DONE;
    return task_read(&call->task, call->set_name, answer);
}

static enum step answer_get(struct task *task)
{
    const struct body *body = call_body(call_of(task), CALL_STATE(call_of(task), struct id));
    if (body && !budget_spend(&task->budget, body_pack_cost(body)))
        return STEP_WORKER;
    if (body)
        body_pack(&call_of(task)->out, body);
    return STEP_DONE;
}

enum step method_get(struct call *call)
{
    return ask_about_body(call, answer_get);
}

static enum step answer_centroid(struct task *task)
{
    const struct body *body = call_body(call_of(task), CALL_STATE(call_of(task), struct id));
    if (!body)
        return STEP_DONE;
    struct point centroid = task_set(task, 0)->space->centroid(body_solid(body), &task->budget);
    if (budget_exhausted(&task->budget))
        return STEP_WORKER;
    pack_xy(&call_of(task)->out, centroid.x, centroid.y);
    return STEP_DONE;
}

enum step method_centroid(struct call *call)
{
    return ask_about_body(call, answer_centroid);
}

static void pack_measure(struct buffer *out, const char *key, double value)
{
    pack_string(out, key);
    pack_double(out, value);
}

static enum step answer_measure(struct task *task)
{
    struct buffer *out = &call_of(task)->out;
    const struct body *body = call_body(call_of(task), CALL_STATE(call_of(task), struct id));
    if (!body)
        return STEP_DONE;
    const struct space *space = task_set(task, 0)->space;
    struct box bounds = space->bounds(body_solid(body), &task->budget);
    struct measures measures;
    if (!space->measure(body_solid(body), &measures, &task->budget)) {
        if (budget_exhausted(&task->budget))
            return STEP_WORKER;
        error_no_memory(&call_of(task)->error);
        return STEP_DONE;
    }
    pack_map(out, 5);
    pack_string(out, "centroid");
    pack_xy(out, measures.centroid.x, measures.centroid.y);
    pack_measure(out, "area", measures.area);
    pack_measure(out, "perimeter", measures.perimeter);
    pack_string(out, "bounds");
    pack_bounds(out, bounds);
    pack_string(out, "radius");
    pack_map(out, 4);
    pack_measure(out, "inner", measures.inner);
    pack_measure(out, "min", measures.radii.min);
    pack_measure(out, "mean", measures.radii.mean);
    pack_measure(out, "max", measures.radii.max);
    return STEP_DONE;
}

enum step method_measure(struct call *call)
{
    return ask_about_body(call, answer_measure);
}
