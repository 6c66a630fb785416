#include "tests/support/rig.h"

#include <stdlib.h>

#include "client/cli/json_read.h"
#include "engine/lifecycle.h"

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void ignore(struct session *session)
{
    (void)session;
}

static void ignore_notification(struct session *session, struct buffer *message, bool last)
{
    (void)session, (void)message, (void)last;
}

static void begin_session(struct rig *rig)
{
    static const struct session_hooks hooks = {ignore, ignore_notification, ignore};
    require(session_init(&rig->session, &rig->engine, &hooks));
}

static void await_session(struct rig *rig)
{
    while (session_is_busy(&rig->session))
        uv_run(&rig->loop, UV_RUN_ONCE);
}

static void end_session(struct rig *rig)
{
    session_cancel(&rig->session);
    session_end(&rig->session);
    await_session(rig);
    session_free(&rig->session);
}

static void bring_up(struct rig *rig, struct limits limits)
{
    require(uv_loop_init(&rig->loop) == 0 &&
            engine_start(&rig->engine, &rig->loop, &limits, SIZE_MAX, 1));
    struct store *store = store_open_sqlite(rig->data.path);
    require(store && engine_load(&rig->engine, store));
    begin_session(rig);
}

static void bring_down(struct rig *rig)
{
    end_session(rig);
    engine_stop(&rig->engine);
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    engine_close(&rig->engine);
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    require(uv_loop_close(&rig->loop) == 0);
}

void rig_start(struct rig *rig, const struct limits *limits)
{
    *rig = (struct rig){0};
    require(scratch_make(&rig->data));
    bring_up(rig, *limits);
}

void rig_stop(struct rig *rig)
{
    bring_down(rig);
    scratch_remove(&rig->data);
    buffer_free(&rig->reply);
}

void rig_restart(struct rig *rig)
{
    bring_down(rig);
    bring_up(rig, rig->engine.limits);
}

void rig_reconnect(struct rig *rig)
{
    end_session(rig);
    begin_session(rig);
}

size_t rig_send(struct rig *rig, struct text bytes)
{
    const size_t *limit = rig->engine.limits.of;
    const struct frame_limits limits = {limit[LIMIT_MESSAGE_BYTES], limit[LIMIT_MESSAGE_DEPTH],
                                        limit[LIMIT_MESSAGE_VALUES]};
    struct frame frame;
    frame_reset(&frame);
    if (rig->session.broken ||
        frame_scan(&frame, bytes.bytes, bytes.size, &limits) != FRAME_COMPLETE)
        return 0;
    session_answer(&rig->session, bytes, &frame);
    await_session(rig);
    struct buffer *reply = session_reply(&rig->session);
    buffer_rewind(&rig->reply, 0);
    buffer_append(&rig->reply, reply->data, reply->size);
    reply->size = 0;
    return (size_t)frame.size;
}

enum status rig_ask(struct rig *rig, const char *call)
{
    struct buffer json = {0};
    struct buffer request = {0};
    struct json_problem problem;
    buffer_printf(&json, "[0, 1, %s]", call);
    for (char *quote = json.data; (quote = strchr(quote, '\''));)
        *quote = '"';
    require(json_read((struct text){json.data, json.size}, &request, &problem) &&
            rig_send(rig, (struct text){request.data, request.size}) > 0);
    buffer_free(&json);
    buffer_free(&request);
    return rig->session.call.error.status;
}
