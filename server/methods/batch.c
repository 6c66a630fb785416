/* batch: its calls run one after another in the request's own task, each like a request. */
#include "codec/fields.h"
#include "methods/dispatch.h"

static enum step end_batch(struct call *call)
{
    call->task.after = NULL;
    call->result_start = call->batch.result_start;
    call->method = call->batch.method;
    call->began = call->batch.began;
    call->started_at = call->batch.started_at;
    call->set_name = (struct text){0};
    return STEP_DONE;
}

static enum step begin_call(struct task *task)
{
    struct call *call = call_of(task);
    struct batch_state *batch = &call->batch;
    if (batch->done == batch->calls.size)
        return end_batch(call);
    /* A result that does not fit becomes an error; this is when not even the errors fit. */
    pack_array(&call->out, 2);
    call_open_result(call);
    call->started_at = uv_now(task->scheduler->loop);
    if (!call_reply_fits(call)) {
        error_locate(&call->error, "after running %zu of the calls", batch->done);
        return end_batch(call);
    }
    const msgpack_object *pair = &batch->calls.ptr[batch->done++];
    if (value_is_array(pair) && pair->via.array.size == 2)
        return call_invoke(call, &pair->via.array.ptr[0], &pair->via.array.ptr[1]);
    error_set(&call->error, STATUS_BAD_REQUEST, "call %zu must be [method, params]",
              batch->done - 1);
    return STEP_DONE;
}

static enum step end_call(struct task *task)
{
    struct call *call = call_of(task);
    call_close_result(call);
    call->error.status = STATUS_OK;
    return task_next(task, begin_call);
}

enum step method_batch(struct call *call)
{
    struct task *task = &call->task;
    msgpack_object_array calls;
    if (task->after) {
        error_set(&call->error, STATUS_BAD_REQUEST, "a batch cannot hold a batch");
        return STEP_DONE;
    }
    if (!list_read(call_param(call, 0), "calls", call_limit(call, LIMIT_ITEMS), &calls,
                   &call->error))
        return STEP_DONE;
    call->batch = (struct batch_state){calls,        0,           call->result_start,
                                       call->method, call->began, call->started_at};
    pack_array(&call->out, calls.size);
    task->after = end_call;
    return task_next(task, begin_call);
}
