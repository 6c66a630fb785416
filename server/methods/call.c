#include "methods/call.h"

#include "codec/fields.h"
#include "codec/id_wire.h"
#include "methods/method_metrics.h"
#include "methods/table.h"

#define BACKGROUND_VALUES 200000
#define VALUE_COST 8

const msgpack_object *call_options(const struct call *call)
{
    return call_param(call, call->method->before_options);
}

enum step call_offload(const struct call *call)
{
    return call->request_values > BACKGROUND_VALUES ? STEP_BACKGROUND : STEP_WORKER;
}

static size_t params_weight(const struct call *call)
{
    size_t weight = 1;
    for (size_t i = 0; call_param(call, i); i++) {
        if (!(call->method->streamed & PARAM(i)))
            weight += value_weight(call_param(call, i), INLINE_VALUES);
    }
    return weight;
}

const struct set *call_peek(struct call *call, size_t param)
{
    struct text name;
    const struct entry *entry = value_text(call_param(call, param), &name)
                                    ? catalogue_find(&call_task(call)->engine->catalogue, name)
                                    : NULL;
    return entry ? entry->set : NULL;
}

static enum step begin_method(struct task *task)
{
    struct call *call = call_of(task);
    if (!task->on_worker) {
        const struct set *set = call->method->reads_shapes ? call_peek(call, 0) : NULL;
        call->space = set ? set->space : &space_plane;
        /* Another node may just have made the set, and its space is needed to read shapes. */
        if (call->method->reads_shapes && call->method->writes && !set && !call->synced &&
            engine_is_shared(task->engine)) {
            call->synced = true;
            return write_sync(&call->writer, begin_method);
        }
        size_t weight = params_weight(call);
        task->budget.spent += weight > INLINE_VALUES ? INLINE_VALUES : VALUE_COST * weight;
        if (weight > INLINE_VALUES)
            return call_offload(call);
    }
    return call->method->begin(call);
}

static bool find_method(struct call *call, const msgpack_object *method,
                        const msgpack_object *params)
{
    struct error *error = call_error(call);
    struct text name;
    if (!value_text(method, &name))
        return error_set(error, STATUS_BAD_REQUEST, "the method must be a string, not %s",
                         value_kind(method));
    call->method = method_named(name);
    if (!call->method)
        return error_set(error, STATUS_UNKNOWN_METHOD, "there is no method %s",
                         text_quote(name).text);
    if (call->grant == GRANT_NOTHING && !call->method->open)
        return error_set(error, STATUS_DENIED, "this server needs a token: send auth first");
    if (call->grant == GRANT_READ && call->method->writes)
        return error_set(error, STATUS_DENIED, "%s needs a token that may write",
                         call->method->name.bytes);
    if (!value_is_array(params))
        return error_set(error, STATUS_BAD_REQUEST, "params must be an array, not %s",
                         value_kind(params));
    call->params = params;
    size_t given = params->via.array.size;
    if (given < call->method->least || given > call->method->before_options + 1U)
        return error_set(error, STATUS_BAD_REQUEST, "%s takes [%s], but got %u parameter%s",
                         call->method->name.bytes, call->method->signature, params->via.array.size,
                         params->via.array.size == 1 ? "" : "s");
    /* A method with no options still takes an empty map of them. */
    return call->method->has_options ||
           fields_read(call_options(call), "option", NULL, 0, NULL, error);
}

enum step call_invoke(struct call *call, const msgpack_object *method, const msgpack_object *params)
{
    if (!find_method(call, method, params))
        return STEP_DONE;
    task_next(call_task(call), begin_method);
    return call->method->reads_shapes && call_task(call)->on_worker ? STEP_NEXT
                                                                    : begin_method(call_task(call));
}

void call_open_result(struct call *call)
{
    call_error(call)->status = STATUS_OK;
    call->method = NULL;
    call->synced = false;
    call->began = call_task(call)->engine->method_metrics ? uv_hrtime() : 0;
    call->result_start = call->out.size;
    pack_nil(&call->out);
}

bool call_reply_fits(struct call *call)
{
    enum status status = buffer_status(&call->out);
    if (status == STATUS_TOO_LARGE)
        return error_set(call_error(call), status, "the reply would pass the limit of %zu bytes",
                         call_limit(call, LIMIT_REPLY_BYTES));
    return status == STATUS_OK || error_no_memory(call_error(call));
}

void call_pack_error(struct buffer *out, const struct error *error)
{
    pack_string(out, status_name(error->status));
    pack_string(out, error->message);
}

void call_clean_up(struct call *call)
{
    if (call->clean_up)
        call->clean_up(call);
    call->clean_up = NULL;
    write_clean_up(&call->writer);
}

bool call_close_result(struct call *call)
{
    struct counters *counters = &call_task(call)->engine->counters;
    struct buffer *out = &call->out;
    call_clean_up(call);
    counters->requests++;
    bool answered = call_error(call)->status == STATUS_OK && call_reply_fits(call);
    if (call->began)
        method_metrics_record(call_task(call)->engine->method_metrics, call->method,
                              call_error(call)->status, uv_hrtime() - call->began);
    if (answered)
        return true;
    counters->errors++;
    size_t limit = out->limit;
    out->limit = 0;
    buffer_rewind(out, call->result_start);
    pack_array(out, 2);
    call_pack_error(out, call_error(call));
    pack_nil(out);
    out->limit = limit;
    return false;
}

bool call_read_set_name(struct call *call)
{
    return name_read(call_param(call, 0), "the set's name", &call->set_name, call_error(call));
}

const struct set *call_set(struct call *call)
{
    const struct set *set = task_set(call_task(call), 0);
    if (!set)
        error_no_such_set(call_error(call), call->set_name);
    return set;
}

const struct body *call_body(struct call *call, const struct id *id)
{
    const struct set *set = call_set(call);
    const struct body *body = set ? set_find(set, id) : NULL;
    if (set && !body)
        error_set(call_error(call), STATUS_NO_SUCH_BODY, "set %s has no body %s",
                  text_quote(call->set_name).text, id_quote(id).text);
    return body;
}

static enum step reply_to_write(struct task *task)
{
    struct call *call = call_of(task);
    const struct change *change = &call->writer.change;
    if (change_is_of_bodies(change))
        pack_uint(&call->out, change->result);
    else
        pack_bool(&call->out, change->result);
    return STEP_DONE;
}

enum step call_write(struct call *call)
{
    return call_write_then(call, reply_to_write, 1 + sizeof(uint64_t));
}

enum step call_write_then(struct call *call, step_function *reply, size_t bytes)
{
    /* A write that took effect must never be reported as failed for want of room to say so. */
    static const char filler[LONGEST_WRITE_RESULT];
    size_t size = call->out.size;
    buffer_append(&call->out, filler, bytes);
    if (!call_reply_fits(call))
        return STEP_DONE;
    buffer_rewind(&call->out, size);
    call->writer.change.name = call->set_name;
    return write_change(&call->writer, reply);
}
