#include "methods/runs.h"

#include "codec/fields.h"

/* Between runs the gate is let go. */
#define RUN_LENGTH 10000

/* Answers already written stand when this moves to a worker, as the gate is held throughout. */
static enum step answer_run(struct task *task)
{
    struct call *call = call_of(task);
    struct run_state *runs = &call->runs;
    const struct query query = inquiry_query(call);
    if (!query.set)
        return STEP_DONE;
    if (!task->on_worker && runs->end - runs->done > INLINE_BUDGET / 16)
        return STEP_WORKER;
    while (runs->done < runs->end) {
        size_t left = runs->end - runs->done;
        if (task_should_pause(task))
            return STEP_WORKER;
        runs->done += runs->answer(call, &query, left < QUERY_BLOCK ? left : QUERY_BLOCK);
        if (call_error(call)->status != STATUS_OK || !inquiry_is_sound(call))
            return STEP_DONE;
    }
    return runs->done < runs->count ? runs_begin(call) : STEP_DONE;
}

enum step runs_begin(struct call *call)
{
    struct run_state *runs = &call->runs;
    size_t left = runs->count - runs->done;
    runs->end = runs->done + (left < RUN_LENGTH ? left : RUN_LENGTH);
    return task_read(call_task(call), call->set_name, answer_run);
}

bool runs_prepare(struct call *call, answer_function *answer, enum inquiry_options options)
{
    call->runs = (struct run_state){.answer = answer, .count = 1};
    return call_read_set_name(call) && inquiry_read(call, call_options(call), options, NULL);
}

bool runs_of_many(struct call *call, size_t count, const char *what)
{
    call->runs.many = true;
    call->runs.count = count;
    pack_array(&call->out, count);
    return list_size_check(count, what, call_limit(call, LIMIT_ITEMS), call_error(call));
}
