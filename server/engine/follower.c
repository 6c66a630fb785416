#include "engine/follower.h"

#include "base/log.h"
#include "engine/engine.h"

static uint64_t now_of(const struct follower *follower)
{
    return uv_now(follower->writer.task.engine->idle.loop);
}

static enum step apply_news(struct task *task)
{
    return write_foreign(writer_of(task), task_end);
}

static void forget_news(struct follower *follower)
{
    if (follower->writer.error.status != STATUS_OK)
        log_error("another node's write does not fit this node's sets: %s. Was the database "
                  "changed by hand? Restart this node",
                  follower->writer.error.message);
    write_clean_up(&follower->writer);
    news_free(follower->applying);
}

static void go_on(struct follower *follower)
{
    for (struct link *link; (link = list_pop(&follower->news)); forget_news(follower)) {
        follower->applying = CONTAINER_OF(link, struct news, link);
        follower->writer.change = follower->applying->change;
        follower->applying->change = (struct change){0};
        if (!task_start(&follower->writer.task, apply_news))
            return;
    }
    if (follower->own.first) {
        struct writer *writer = CONTAINER_OF(list_pop(&follower->own), struct writer, commit.link);
        writer->has_turn = true;
        task_wake(&writer->task);
        return;
    }
    follower->applied = follower->coming;
    follower->current_at = follower->read_at;
    follower->busy = false;
    follower->caught_up(follower);
}

static void news_applied(struct task *task)
{
    struct follower *follower = CONTAINER_OF(task, struct follower, writer.task);
    forget_news(follower);
    go_on(follower);
}

void follower_init(struct follower *follower, struct engine *engine, const struct store *store,
                   void (*caught_up)(struct follower *))
{
    *follower = (struct follower){.writer.task = {.engine = engine, .finished = news_applied},
                                  .caught_up = caught_up};
    follower->applied = follower->coming = follower->end = store->read;
    follower->current_at = follower->read_at = now_of(follower);
}

static void drop_unnamed(struct follower *follower)
{
    struct catalogue *catalogue = &follower->writer.task.engine->catalogue;
    for (struct link *link = follower->news.first; link; link = link->next) {
        struct entry *entry =
            catalogue_find(catalogue, CONTAINER_OF(link, struct news, link)->change.name);
        if (entry)
            entry->reloaded = true;
    }
    for (struct link *link = catalogue->entries.first; link; link = link->next) {
        struct entry *entry = CONTAINER_OF(link, struct entry, link);
        struct text name = {entry->name.bytes, entry->name.size};
        if (!entry->reloaded && (entry->hidden || set_is_stored(entry->set)))
            list_append(&follower->news, &news_of_set(name, NULL)->link);
        entry->reloaded = false;
    }
}

void follower_take(struct follower *follower, struct store *store)
{
    follower->busy = true;
    follower->news = store->news;
    follower->coming = store->read;
    follower->end = store->end;
    follower->reloads += store->reloaded;
    if (!store_has_failed(store) && store->read == store->end)
        follower->read_at = now_of(follower);
    if (store->reloaded)
        drop_unnamed(follower);
    store->news = (struct list){0};
    store->reloaded = false;
    go_on(follower);
}

void follower_end_turn(struct follower *follower, struct writer *writer)
{
    writer->has_turn = false;
    go_on(follower);
}

uint64_t follower_lag_ms(const struct follower *follower)
{
    return now_of(follower) - follower->current_at;
}
