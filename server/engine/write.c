#include "engine/write.h"

#include "base/log.h"
#include "base/mem.h"
#include "engine/engine.h"

static enum step install_draft(struct task *task)
{
    struct writer *writer = writer_of(task);
    struct set *set = task_set(task, 0);
    if (set && !budget_spend(&task->budget, draft_cost(set)))
        return STEP_WORKER;
    if (set && draft_install(writer->draft, set))
        task->engine->rasters_built++;
    return task_next(task, writer->refreshed);
}

static enum step build_draft(struct task *task)
{
    struct writer *writer = writer_of(task);
    if (!task->on_worker)
        return draft_weight(writer->draft) > INLINE_BUDGET ? STEP_BACKGROUND : STEP_WORKER;
    if (draft_build(writer->draft, &task->budget))
        return task_write(task, writer->change.name, install_draft);
    if (!budget_exhausted(&task->budget))
        log_warning("no memory for the raster of set %s; its queries will be slower",
                    text_quote(writer->change.name).text);
    return task_next(task, writer->refreshed);
}

static enum step take_draft(struct task *task)
{
    struct writer *writer = writer_of(task);
    const struct set *set = task_set(task, 0);
    if (set && draft_is_due(set)) {
        if (!budget_spend(&task->budget, draft_cost(set)))
            return STEP_WORKER;
        writer->draft = draft_take(set);
    }
    return task_next(task, writer->draft ? build_draft : writer->refreshed);
}

enum step write_refresh(struct writer *writer, step_function *refreshed)
{
    writer->refreshed = refreshed;
    return task_read(&writer->task, writer->change.name, take_draft);
}

/* Changes that move whole sets cost nothing, so they always run on the loop, which owns entries. */
static void pass_ownership(struct writer *writer, struct entry *from, struct entry *to,
                           bool replaced)
{
    const struct change *change = &writer->change;
    struct owner *owner = NULL;
    if (change->keep == KEEP_UNSTATED && (replaced || change->kind == CHANGE_RENAME))
        owner = replaced ? to->owner : from->owner;
    else if (to->set && to->set->keep == KEEP_CONNECTION)
        owner = &writer->owner;
    entry_set_owner(from, NULL);
    entry_set_owner(to, owner);
}

static enum step deliver_notices(struct task *task)
{
    struct writer *writer = writer_of(task);
    notices_deliver(&writer->notices, task->engine);
    task->committed = false;
    return writer->applied(task);
}

static enum step compose_notices(struct task *task)
{
    struct writer *writer = writer_of(task);
    if (change_took_effect(&writer->change) &&
        !notices_compose(&writer->notices, &writer->change, task))
        return STEP_WORKER;
    task_next(task, deliver_notices);
    return task->on_worker ? STEP_HOLD : deliver_notices(task);
}

static enum step apply(struct task *task)
{
    struct writer *writer = writer_of(task);
    struct change *change = &writer->change;
    struct entry *from = task_entry(task, 0);
    struct entry *to = task_entry(task, change->kind == CHANGE_RENAME);
    if (!from || !to)
        error_no_memory(&writer->error);
    if (!from || !to || !change_check(change, from->set, &writer->error))
        return writer->applied(task);
    if (!task->on_worker)
        notices_address(&writer->notices, from, to);
    bool watched = writer->notices.count > 0;
    if (!budget_spend(&task->budget, change_cost(change, from->set, watched)))
        return STEP_WORKER;
    if (!change_admit(change, from->set, &writer->error))
        return writer->applied(task);
    bool replaced = to->set != NULL;
    change->now = engine_seconds();
    change_apply(change, &from->set, &to->set, watched);
    if (change_took_effect(change) && !change_is_of_bodies(change))
        pass_ownership(writer, from, to, replaced);
    if (!watched)
        return writer->applied(task);
    task->committed = true;
    task_next(task, compose_notices);
    return compose_notices(task);
}

static enum step claim_names(struct task *task, step_function *step)
{
    const struct change *change = &writer_of(task)->change;
    task_next(task, step);
    task_also_claim(task, change->name, ACCESS_CHANGE);
    return change->kind == CHANGE_RENAME ? task_also_claim(task, change->new_name, ACCESS_CHANGE)
                                         : STEP_NEXT;
}

static enum step claim_and_apply(struct task *task)
{
    return claim_names(task, apply);
}

/* A set that was loaded under a spare name is quick from its first query. */
static enum step refresh_then_rename(struct task *task)
{
    upkeep_stand_back(&task->engine->upkeep, writer_of(task)->change.name);
    return write_refresh(writer_of(task), claim_and_apply);
}

enum step write_change(struct writer *writer, step_function *applied)
{
    writer->applied = applied;
    writer->error.status = STATUS_OK;
    if (writer->change.kind == CHANGE_RENAME)
        return task_next(&writer->task, refresh_then_rename);
    return claim_and_apply(&writer->task);
}

void write_aim_at(struct writer *writer, const struct entry *entry)
{
    memcpy(writer->name, entry->name.bytes, entry->name.size);
    writer->change.name = (struct text){writer->name, entry->name.size};
}

static enum step drop_next_owned(struct task *task)
{
    return task_next(task, write_drop_owned);
}

/* The name may have changed hands while this waited at its gate. */
static enum step drop_if_still_owned(struct task *task)
{
    const struct entry *entry = task_entry(task, 0);
    return entry && entry->owner == &writer_of(task)->owner ? apply(task) : drop_next_owned(task);
}

enum step write_drop_owned(struct task *task)
{
    struct writer *writer = writer_of(task);
    write_clean_up(writer);
    if (!writer->owner.entries.first)
        return STEP_DONE;
    writer->change.kind = CHANGE_DROP;
    writer->applied = drop_next_owned;
    write_aim_at(writer, CONTAINER_OF(writer->owner.entries.first, struct entry, owner_link));
    return claim_names(task, drop_if_still_owned);
}

static void free_draft(void *draft)
{
    draft_free(draft);
}

static void free_change(void *change)
{
    change_free(change);
    mem_free(change);
}

void write_clean_up(struct writer *writer)
{
    struct engine *engine = writer->task.engine;
    notices_deliver(&writer->notices, engine);
    if (writer->draft)
        engine_discard(engine, free_draft, writer->draft, draft_weight(writer->draft));
    writer->draft = NULL;
    size_t weight = change_weight(&writer->change);
    struct change *remains = weight > INLINE_BUDGET ? mem_alloc(sizeof *remains) : NULL;
    if (remains) {
        *remains = writer->change;
        writer->change = (struct change){0};
        engine_discard(engine, free_change, remains, weight);
    } else {
        writer->task.turn_spent += weight;
        change_free(&writer->change);
    }
}

void writer_free(struct writer *writer)
{
    task_free(&writer->task);
    mem_free(writer->notices.each);
}
