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
    writer->starved = !budget_exhausted(&task->budget);
    if (writer->starved)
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
    writer->starved = false;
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

static bool is_shared(const struct writer *writer)
{
    return store_is_shared(writer->task.engine->committer.store);
}

static void free_set(void *set)
{
    set_free(set);
}

/* Where the set is that a change means. Another node's never means a local one. */
static struct set **set_meant(const struct writer *writer, struct entry *entry)
{
    return writer->foreign && set_is_local(entry->set) ? &entry->hidden : &entry->set;
}

/* After a whole set has come or gone: a set stays hidden only behind a local one. */
static void settle_hidden(struct engine *engine, struct entry *entry)
{
    if (!entry->hidden || set_is_local(entry->set))
        return;
    if (entry->set)
        engine_discard(engine, free_set, entry->hidden, set_weight(entry->hidden));
    else
        entry->set = entry->hidden;
    entry->hidden = NULL;
}

static void apply_to_sets(struct writer *writer, bool watched)
{
    struct change *change = &writer->change;
    struct entry *from = writer->entries[0];
    struct entry *to = writer->entries[1];
    bool was_hiding = to->hidden != NULL;
    /* Another node made this set after the name was found free. */
    if (is_shared(writer) && !writer->task.committed && set_is_stored(to->set)) {
        to->hidden = to->set;
        to->set = NULL;
    }
    bool replaced = to->set != NULL;
    change_apply(change, set_meant(writer, from), set_meant(writer, to), watched);
    if (change_took_effect(change) && !writer->foreign)
        pass_ownership(writer, from, to, replaced);
    settle_hidden(writer->task.engine, from);
    settle_hidden(writer->task.engine, to);
    if (to->hidden && !was_hiding)
        log_warning("the cluster's set %s is hidden on this node, while a memory or connection set "
                    "has that name",
                    text_quote((struct text){to->name.bytes, to->name.size}).text);
}

static enum step apply(struct task *task)
{
    struct writer *writer = writer_of(task);
    struct change *change = &writer->change;
    struct set **set = set_meant(writer, writer->entries[0]);
    /* Only if another program has changed the database. */
    if (is_shared(writer) && task->committed && change->kind != CHANGE_CREATE &&
        !change_check(change, *set, 0, &writer->error))
        return writer->applied(task);
    if (!task->on_worker)
        notices_address(&writer->notices, writer->entries[0], writer->entries[1]);
    bool watched = writer->notices.count > 0;
    if (!budget_spend(&task->budget, change_cost(change, *set, watched)))
        return STEP_WORKER;
    if (!task->committed && !change_admit(change, *set, &writer->error))
        return writer->applied(task);
    if (change_is_of_bodies(change))
        change_apply(change, set, set, watched);
    else
        apply_to_sets(writer, watched);
    if (!watched)
        return writer->applied(task);
    task->committed = true;
    task_next(task, compose_notices);
    return compose_notices(task);
}

static enum step apply_foreign(struct task *task)
{
    struct writer *writer = writer_of(task);
    writer->entries[0] = task_entry(task, 0);
    writer->entries[1] = task_entry(task, writer->change.kind == CHANGE_RENAME);
    if (!writer->entries[0] || !writer->entries[1])
        mem_exhausted();
    return apply(task);
}

static enum step claim_and_apply(struct task *task)
{
    struct writer *writer = writer_of(task);
    if (writer->error.status != STATUS_OK)
        return writer->applied(task);
    task_next(task, writer->foreign ? apply_foreign : apply);
    task_also_claim(task, writer->change.name, ACCESS_CHANGE);
    return writer->change.kind == CHANGE_RENAME
               ? task_also_claim(task, writer->change.new_name, ACCESS_CHANGE)
               : STEP_NEXT;
}

static enum step submit(struct task *task)
{
    task->committed = true;
    committer_submit(&task->engine->committer, writer_of(task));
    task_next(task, claim_and_apply);
    return STEP_WAIT;
}

/* The set's bodies cannot change while this write holds its place alone, so it needs no gate. */
static enum step list_bodies(struct task *task)
{
    struct writer *writer = writer_of(task);
    if (!budget_spend(&task->budget, commit_cost(&writer->commit)))
        return STEP_WORKER;
    return commit_prepare(&writer->commit) ? task_next(task, submit) : writer->applied(task);
}

static enum step plan(struct task *task)
{
    struct writer *writer = writer_of(task);
    if (!commit_plan(&writer->commit, &writer->change, writer->entries[0]->set,
                     writer->entries[1]->set, is_shared(writer), &writer->error))
        return claim_and_apply(task);
    return task_next(task, list_bodies);
}

static enum step choose_expired(struct task *task)
{
    struct writer *writer = writer_of(task);
    struct set *set = task_set(task, 0);
    if (!set)
        return writer->applied(task);
    if (!budget_spend(&task->budget, change_cost(&writer->change, set, false)))
        return STEP_WORKER;
    change_choose_expired(&writer->change, set);
    return writer->change.count > 0 ? task_next(task, plan) : writer->applied(task);
}

/* A shared store has the last word on which of its sets exist, and in what space. */
static bool passes_check(struct writer *writer, const struct entry *entry)
{
    const struct change *change = &writer->change;
    if (change_check(change, entry->set, entry->counted_bodies + entry->bodies_coming,
                     &writer->error))
        return true;
    if (!is_shared(writer) || set_is_local(entry->set) ||
        writer->error.status == STATUS_TOO_LARGE ||
        (change->kind == CHANGE_CREATE && change->keep != KEEP_DISK))
        return false;
    writer->error.status = STATUS_OK;
    return true;
}

/* From here on, only another node can change which set has each of the change's names. */
static enum step check(struct task *task)
{
    struct writer *writer = writer_of(task);
    struct change *change = &writer->change;
    struct entry *entry = writer->entries[0];
    if ((writer->only_if_owned && entry->owner != &writer->owner) || !passes_check(writer, entry))
        return writer->applied(task);
    writer->bodies_coming = change->kind == CHANGE_PUT ? change->count : 0;
    entry->bodies_coming += writer->bodies_coming;
    change->now = engine_seconds();
    return change->kind == CHANGE_EXPIRE ? task_write(task, change->name, choose_expired)
                                         : plan(task);
}

static void tidy_both(struct catalogue *catalogue, struct entry *from, struct entry *to)
{
    if (to && to != from)
        catalogue_tidy(catalogue, to);
    if (from)
        catalogue_tidy(catalogue, from);
}

/* While the disk stalls, clients that give up and try again would pile up writes without end. */
static bool is_queue_full(const struct writer *writer, const struct entry *entry)
{
    const struct engine *engine = writer->task.engine;
    bool may_wait = writer->change.keep == KEEP_DISK && !change_is_of_bodies(&writer->change);
    may_wait |= entry->order.writer || entry->order.waiting.first || set_is_stored(entry->set);
    return may_wait && writer->request_bytes > 0 && engine->committer.queued > 0 &&
           engine->writing_bytes + writer->request_bytes > engine->buffer_limit / 2;
}

static enum step take_place(struct task *task)
{
    struct writer *writer = writer_of(task);
    const struct change *change = &writer->change;
    struct catalogue *catalogue = &task->engine->catalogue;
    struct entry *from = catalogue_open(catalogue, change->name);
    struct entry *to =
        from && change->kind == CHANGE_RENAME ? catalogue_open(catalogue, change->new_name) : from;
    if (!to)
        error_no_memory(&writer->error);
    else if (is_queue_full(writer, from) || is_queue_full(writer, to))
        error_set(&writer->error, STATUS_STORAGE,
                  "the writes that wait for the disk take half of --max-buffers; send this one "
                  "again later");
    if (!to || writer->error.status != STATUS_OK) {
        tidy_both(catalogue, from, to);
        return writer->applied(task);
    }
    task->engine->writing_bytes += writer->request_bytes;
    writer->entries[0] = from;
    writer->entries[1] = to;
    ticket_claim(&writer->place, &from->order, !change_is_of_bodies(change));
    ticket_claim(&writer->place, &to->order, !change_is_of_bodies(change));
    task_next(task, check);
    return ticket_take(&writer->place) ? check(task) : STEP_WAIT;
}

static void leave_place(struct writer *writer)
{
    struct catalogue *catalogue = &writer->task.engine->catalogue;
    struct list admitted = {0};
    writer->entries[0]->bodies_coming -= writer->bodies_coming;
    writer->bodies_coming = 0;
    ticket_release(&writer->place, &admitted);
    for (struct link *link; (link = list_pop(&admitted));)
        task_wake(&CONTAINER_OF(link, struct writer, place.link)->task);
    writer->task.engine->writing_bytes -= writer->request_bytes;
    tidy_both(catalogue, writer->entries[0], writer->entries[1]);
}

/* A set that was loaded under a spare name is quick from its first query. */
static enum step refresh_then_rename(struct task *task)
{
    upkeep_stand_back(&task->engine->upkeep, writer_of(task)->change.name);
    return write_refresh(writer_of(task), take_place);
}

enum step write_change(struct writer *writer, step_function *applied)
{
    writer->applied = applied;
    writer->error.status = STATUS_OK;
    return task_next(&writer->task,
                     writer->change.kind == CHANGE_RENAME ? refresh_then_rename : take_place);
}

enum step write_foreign(struct writer *writer, step_function *applied)
{
    writer->applied = applied;
    writer->error.status = STATUS_OK;
    writer->foreign = writer->task.committed = true;
    return claim_and_apply(&writer->task);
}

static enum step submit_sync(struct task *task)
{
    struct writer *writer = writer_of(task);
    if (!is_shared(writer))
        return writer->applied(task);
    writer->commit = (struct commit){.kind = COMMIT_SYNC, .error = &writer->error};
    task->committed = true;
    committer_submit(&task->engine->committer, writer);
    task_next(task, writer->applied);
    return STEP_WAIT;
}

enum step write_sync(struct writer *writer, step_function *synced)
{
    writer->applied = synced;
    return task_next(&writer->task, submit_sync);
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

enum step write_drop_owned(struct task *task)
{
    struct writer *writer = writer_of(task);
    write_clean_up(writer);
    if (!writer->owner.entries.first)
        return STEP_DONE;
    writer->change.kind = CHANGE_DROP;
    writer->request_bytes = 0;
    writer->only_if_owned = true; /* The name may change hands while this waits. */
    write_aim_at(writer, CONTAINER_OF(writer->owner.entries.first, struct entry, owner_link));
    return write_change(writer, drop_next_owned);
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
    writer->task.committed = false;
    if (writer->place.count > 0) {
        leave_place(writer);
        commit_free(&writer->commit);
    }
    if (writer->has_turn)
        follower_end_turn(&engine->committer.follower, writer);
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
    ticket_free(&writer->place);
    mem_free(writer->notices.each);
}
