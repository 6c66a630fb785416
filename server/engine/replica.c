#include "engine/replica.h"

#include "base/log.h"
#include "base/thread.h"

static uint64_t now_of(const struct replica *replica)
{
    return uv_now(task_engine(&replica->writer.task)->scheduler.loop);
}

static enum step apply_entry(struct task *task)
{
    return write_foreign(writer_of(task), task_end);
}

static void forget_entry(struct replica *replica)
{
    if (replica->writer.error.status != STATUS_OK)
        log_error("another node's write does not fit this node's sets: %s. Was the database "
                  "changed by hand? Restart this node",
                  replica->writer.error.message);
    write_clean_up(&replica->writer);
    log_entry_free(replica->applying);
}

static void go_on(struct replica *replica);

static void end_turn(struct submission *submission)
{
    submission->end_turn = NULL;
    go_on(task_engine(submission->task)->replica);
}

static void go_on(struct replica *replica)
{
    assert(on_loop_thread());
    struct committer *committer = &task_engine(&replica->writer.task)->committer;
    for (struct link *link; (link = list_pop(&replica->log)); forget_entry(replica)) {
        replica->applying = CONTAINER_OF(link, struct log_entry, link);
        replica->writer.change = replica->applying->change;
        replica->applying->change = (struct change){0};
        if (!task_start(&replica->writer.task, apply_entry))
            return;
    }
    if (committer->committed.first) {
        struct submission *submission = submission_at(list_pop(&committer->committed));
        submission->end_turn = end_turn;
        task_wake(submission->task);
        return;
    }
    replica->applied = replica->coming;
    replica->current_at = replica->read_at;
    committer_applied(committer);
}

static void entry_applied(struct task *task)
{
    struct replica *replica = CONTAINER_OF(task, struct replica, writer.task);
    forget_entry(replica);
    go_on(replica);
}

static void drop_unnamed(struct replica *replica)
{
    struct catalogue *catalogue = &task_engine(&replica->writer.task)->catalogue;
    for (struct link *link = replica->log.first; link; link = link->next) {
        struct entry *entry =
            catalogue_find(catalogue, CONTAINER_OF(link, struct log_entry, link)->change.name);
        if (entry)
            entry->reloaded = true;
    }
    for (struct link *link = catalogue->entries.first; link; link = link->next) {
        struct entry *entry = CONTAINER_OF(link, struct entry, link);
        struct text name = {entry->name.bytes, entry->name.size};
        if (!entry->reloaded && (entry->hidden || set_is_stored(entry->set)))
            list_append(&replica->log, &log_entry_of_set(name, NULL)->link);
        entry->reloaded = false;
    }
}

static void apply_round(struct committer *committer)
{
    struct replica *replica = CONTAINER_OF(committer, struct engine, committer)->replica;
    struct store *store = committer->store;
    replica->log = store->log;
    replica->coming = store->read;
    replica->end = store->end;
    replica->reloads += store->reloaded;
    if (!store_has_failed(store) && store->read == store->end)
        replica->read_at = now_of(replica);
    if (store->reloaded)
        drop_unnamed(replica);
    store->log = (struct list){0};
    store->reloaded = false;
    go_on(replica);
}

void replica_start(struct engine *engine)
{
    struct replica *replica = engine->replica = mem_must_zeroed(1, sizeof *replica);
    replica->writer.task.scheduler = &engine->scheduler;
    replica->writer.task.finished = entry_applied;
    replica->applied = replica->coming = replica->end = engine->committer.store->read;
    replica->current_at = replica->read_at = now_of(replica);
    engine->committer.apply_round = apply_round;
}

void replica_free(struct replica *replica)
{
    if (replica)
        writer_free(&replica->writer);
    mem_free(replica);
}

uint64_t replica_lag_ms(const struct replica *replica)
{
    assert(on_loop_thread());
    return now_of(replica) - replica->current_at;
}
