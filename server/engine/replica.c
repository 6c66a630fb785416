#include "engine/replica.h"

#include "base/log.h"
#include "engine/engine.h"

static uint64_t now_of(const struct replica *replica)
{
    return uv_now(replica->writer.task.engine->idle.loop);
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

static void go_on(struct replica *replica)
{
    for (struct link *link; (link = list_pop(&replica->log)); forget_entry(replica)) {
        replica->applying = CONTAINER_OF(link, struct log_entry, link);
        replica->writer.change = replica->applying->change;
        replica->applying->change = (struct change){0};
        if (!task_start(&replica->writer.task, apply_entry))
            return;
    }
    if (replica->own.first) {
        struct writer *writer = CONTAINER_OF(list_pop(&replica->own), struct writer, commit.link);
        writer->has_turn = true;
        task_wake(&writer->task);
        return;
    }
    replica->applied = replica->coming;
    replica->current_at = replica->read_at;
    replica->busy = false;
    replica->caught_up(replica);
}

static void entry_applied(struct task *task)
{
    struct replica *replica = CONTAINER_OF(task, struct replica, writer.task);
    forget_entry(replica);
    go_on(replica);
}

void replica_init(struct replica *replica, struct engine *engine, const struct store *store,
                  void (*caught_up)(struct replica *))
{
    *replica = (struct replica){.writer.task = {.engine = engine, .finished = entry_applied},
                                .caught_up = caught_up};
    replica->applied = replica->coming = replica->end = store->read;
    replica->current_at = replica->read_at = now_of(replica);
}

static void drop_unnamed(struct replica *replica)
{
    struct catalogue *catalogue = &replica->writer.task.engine->catalogue;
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

void replica_take(struct replica *replica, struct store *store)
{
    replica->busy = true;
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

void replica_end_turn(struct replica *replica, struct writer *writer)
{
    writer->has_turn = false;
    go_on(replica);
}

uint64_t replica_lag_ms(const struct replica *replica)
{
    return now_of(replica) - replica->current_at;
}
