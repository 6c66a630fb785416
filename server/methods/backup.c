/* backup. It holds no gate, and has a thread of its own. */
#include "base/log.h"
#include "codec/id_wire.h"
#include "methods/table.h"

static void copy(struct job *job)
{
    struct call *call = CONTAINER_OF(job, struct call, backup.job);
    const struct task *task = call_task(call);
    const struct store *store = task->engine->committer.store;
    store->kind->backup(store, call->scratch.data, &task->cancelled, call_error(call));
}

static void copied(struct job *job)
{
    struct call *call = CONTAINER_OF(job, struct call, backup.job);
    if (call_error(call)->status == STATUS_OK)
        log_info("wrote the backup %s", text_quote(call->backup.name).text);
    task_wake(call_task(call));
}

static void forget_path(struct call *call)
{
    buffer_free(&call->scratch);
}

static enum step begin_copy(struct task *task)
{
    struct call *call = call_of(task);
    const struct store *store = task->engine->committer.store;
    if (!store->kind->backup) {
        error_set(call_error(call), STATUS_UNSUPPORTED,
                  "this node keeps its sets in PostgreSQL: back them up with pg_dump, or with "
                  "hitgridd --copy-to data");
        return STEP_DONE;
    }
    call->clean_up = forget_path;
    store->kind->backup_path(store, call->backup.name, &call->scratch);
    if (call->scratch.failure) {
        error_no_memory(call_error(call));
        return STEP_DONE;
    }
    pack_string(&call->out, call->scratch.data);
    if (!call_reply_fits(call))
        return STEP_DONE;
    call->backup.job = (struct job){.run = copy, .done = copied};
    pool_submit(task->engine->committer.backup_thread, &call->backup.job);
    task_next(task, task_end);
    return STEP_WAIT;
}

enum step method_backup(struct call *call)
{
    struct text *name = &call->backup.name;
    if (!name_read(call_param(call, 0), "the backup's name", name, call_error(call)))
        return STEP_DONE;
    bool plain = name->bytes[0] != '.';
    for (size_t i = 0; i < name->size; i++)
        plain &= name->bytes[i] != '/' && (unsigned char)name->bytes[i] >= ' ';
    if (plain)
        return task_next(call_task(call), begin_copy);
    error_set(
        call_error(call), STATUS_BAD_REQUEST,
        "the backup's name %s must not start with a dot, or hold a slash or a control character",
        text_quote(*name).text);
    return STEP_DONE;
}
