#include "methods/query_batch.h"

#include "codec/fields.h"

/* Between runs the gate is let go. */
#define RUN_LENGTH 10000

/* Answers already written stand when this moves to a worker, as the gate is held throughout. */
static enum step answer_run(struct task *task)
{
    struct call *call = call_of(task);
    struct query_batch *batch = batch_of(call);
    const struct query query = call_query(call);
    if (!query.set)
        return STEP_DONE;
    if (!task->on_worker && batch->end - batch->done > INLINE_BUDGET / 16)
        return STEP_WORKER;
    while (batch->done < batch->end) {
        size_t left = batch->end - batch->done;
        if (task_should_pause(task))
            return STEP_WORKER;
        batch->done += batch->answer(call, &query, left < QUERY_BLOCK ? left : QUERY_BLOCK);
        if (call->error.status != STATUS_OK || !answer_check(call))
            return STEP_DONE;
    }
    return batch->done < batch->count ? query_batch_begin(call) : STEP_DONE;
}

enum step query_batch_begin(struct call *call)
{
    struct query_batch *batch = batch_of(call);
    size_t left = batch->count - batch->done;
    batch->end = batch->done + (left < RUN_LENGTH ? left : RUN_LENGTH);
    return task_read(&call->task, call->set_name, answer_run);
}

bool query_batch_prepare(struct call *call, answer_function *answer, enum shared_options options)
{
    *batch_of(call) = (struct query_batch){.answer = answer, .count = 1};
    return call_read_set_name(call) && query_options_read(call, call_options(call), options, NULL);
}

bool query_batch_many(struct call *call, size_t count, const char *what)
{
    batch_of(call)->many = true;
    batch_of(call)->count = count;
    pack_array(&call->out, count);
    return list_size_check(count, what, call_limit(call, LIMIT_ITEMS), &call->error);
}
