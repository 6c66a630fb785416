#include "methods/dispatch.h"

#include "codec/fields.h"
#include "methods/call_write.h"

#define VALUE_COST 8

static method_function *const first_steps[METHOD_COUNT] = {
#define X(name, ...) method_##name,
    METHOD_TABLE(X)
#undef X
};

static bool reads_shapes(const struct call *call)
{
    return call->method->traits & METHOD_SHAPES;
}

static size_t params_weight(const struct call *call)
{
    size_t weight = 1;
    for (size_t i = 0; call_param(call, i); i++) {
        if (!(call->method->traits & METHOD_STREAMS(i)))
            weight += value_weight(call_param(call, i), INLINE_VALUES);
    }
    return weight;
}

static enum step begin_method(struct task *task)
{
    struct call *call = call_of(task);
    if (!task->on_worker) {
        const struct set *set = reads_shapes(call) ? call_peek(call, 0) : NULL;
        call->space = set ? set->space : &space_plane;
        /* Another node may just have made the set, and its space is needed to read shapes. */
        if (reads_shapes(call) && call->method->grant == GRANT_WRITE && !set && !call->synced &&
            engine_is_shared(task_engine(task))) {
            call->synced = true;
            return call_sync(call, begin_method);
        }
        if (call->method->grant == GRANT_WRITE && !call_need_writer(call))
            return STEP_DONE;
        size_t weight = params_weight(call);
        task->budget.spent += weight > INLINE_VALUES ? INLINE_VALUES : VALUE_COST * weight;
        if (weight > INLINE_VALUES)
            return call_offload(call);
    }

    return first_steps[call->method - methods](call);
}

static bool find_method(struct call *call, const msgpack_object *method,
                        const msgpack_object *params)
{
    struct error *error = &call->error;
    struct text name;
    if (!value_text(method, &name))
        return error_set(error, STATUS_BAD_REQUEST, "the method must be a string, not %s",
                         value_kind(method));
    call->method = method_named(name);
    if (!call->method)
        return error_set(error, STATUS_UNKNOWN_METHOD, "there is no method %s",
                         text_quote(name).text);
    if (call->grant == GRANT_NOTHING && call->method->grant > GRANT_NOTHING)
        return error_set(error, STATUS_DENIED, "this server needs a token: send auth first");
    if (call->grant < call->method->grant)
        return error_set(error, STATUS_DENIED, "%s needs a token that may write",
                         call->method->name.bytes);
    if (!value_is_array(params))
        return error_set(error, STATUS_BAD_REQUEST, "params must be an array, not %s",
                         value_kind(params));
    call->params = params;
    size_t given = params->via.array.size;
    if (given < call->method->required || given > call->method->parameter_count + 1)
        return error_set(error, STATUS_BAD_REQUEST, "%s takes [%s%s], but got %u parameter%s",
                         call->method->name.bytes, call->method->parameters,
                         *call->method->options ? ", opts?" : "", params->via.array.size,
                         params->via.array.size == 1 ? "" : "s");
    /* A method with no options still takes an empty map of them. */
    return *call->method->options ||
           fields_read(call_options(call), "option", NULL, 0, NULL, error);
}

enum step call_invoke(struct call *call, const msgpack_object *method, const msgpack_object *params)
{
    if (!find_method(call, method, params))
        return STEP_DONE;
    task_next(&call->task, begin_method);
    bool needs_loop = reads_shapes(call) || (call->method->grant == GRANT_WRITE && !call->writer);
    return needs_loop && call->task.on_worker ? STEP_NEXT : begin_method(&call->task);
}
