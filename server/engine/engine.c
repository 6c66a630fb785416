#include "engine/engine.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/mem.h"
#include "engine/expirer.h"

struct disposal {
    struct job job;
    void (*release)(void *);
    void *garbage;
};

static void count_turn(uv_prepare_t *counter)
{
    CONTAINER_OF(counter, struct engine, turn_counter)->turn++;
}

bool engine_start(struct engine *engine, uv_loop_t *loop, const struct limits *limits,
                  size_t buffer_limit, unsigned threads)
{
    *engine =
        (struct engine){*limits, buffer_limit, .started_at = uv_now(loop), .threads = threads};
    uv_idle_init(loop, &engine->idle);
    uv_prepare_init(loop, &engine->turn_counter);
    uv_prepare_start(&engine->turn_counter, count_turn);
    uv_unref((uv_handle_t *)&engine->turn_counter);
    raster_rebuild_init(&engine->rebuild, engine, loop);
    engine->workers = pool_start(loop, threads, false);
    engine->background = pool_start(loop, threads, true);
    return committer_start(&engine->committer, loop) && catalogue_init(&engine->catalogue) &&
           engine->workers && engine->background;
}

void engine_after_write(struct engine *engine, struct entry *entry)
{
    catalogue_count(&engine->catalogue, entry);
    raster_rebuild_schedule(&engine->rebuild, entry);
    expirer_schedule(engine, entry);
}

static bool adopt(void *context, struct text name, struct set *set)
{
    struct engine *engine = context;
    struct entry *entry = catalogue_open(&engine->catalogue, name);
    if (entry) {
        entry->set = set;
        engine_after_write(engine, entry);
    }
    return entry != NULL;
}

bool engine_load(struct engine *engine, struct store *store)
{
    engine->committer.store = store;
    if (!store->kind->load(store, adopt, engine))
        return false;
    uv_update_time(engine->idle.loop);
    committer_resume(&engine->committer, engine);
    expirers_catch_up(engine);
    if (!mem_has_room(0))
        log_warning("the stored sets take more than --max-memory; nothing can be added to them");
    return true;
}

void engine_stop(struct engine *engine)
{
    raster_rebuild_stop(&engine->rebuild);
    committer_stop(&engine->committer);
}

void engine_close(struct engine *engine)
{
    committer_close(&engine->committer);
    tokens_free(&engine->tokens);
    pool_stop(engine->workers);
    pool_stop(engine->background);
    uv_close((uv_handle_t *)&engine->idle, NULL);
    uv_close((uv_handle_t *)&engine->turn_counter, NULL);
    uv_close((uv_handle_t *)&engine->rebuild.timer, NULL);
    writer_free(&engine->rebuild.writer);
    expirers_close(engine);
    catalogue_free(&engine->catalogue);
}

static void dispose(struct job *job)
{
    struct disposal *disposal = CONTAINER_OF(job, struct disposal, job);
    disposal->release(disposal->garbage);
}

static void disposed(struct job *job)
{
    mem_free(CONTAINER_OF(job, struct disposal, job));
}

void engine_discard(struct engine *engine, void (*release)(void *), void *garbage, size_t weight)
{
    struct disposal *disposal = weight > INLINE_BUDGET ? mem_alloc(sizeof *disposal) : NULL;
    if (!disposal) {
        release(garbage);
        return;
    }
    *disposal = (struct disposal){{.run = dispose, .done = disposed}, release, garbage};
    pool_submit(engine->background, &disposal->job);
}

void engine_discard_buffer(struct engine *engine, struct buffer *buffer)
{
    engine_discard(engine, free, buffer->data, buffer->capacity / 128);
    *buffer = (struct buffer){.limit = buffer->limit};
}
