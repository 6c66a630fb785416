/* Any run of messages, to a server that has a few sets. Each reply must be one whole message. */
#include <stdio.h>

#include "base/log.h"
#include "fuzz.h"
#include "tests/support/rig.h"

#define BODIES                                                                                     \
    "[{'id':1,'position':[4,3],'props':{'a':1}},"                                                  \
    "{'id':'b','shape':{'type':'Polygon','coordinates':[[[0,0],[9,0],[9,9],[5,4],[0,9]]]}},"       \
    "{'id':3,'position':[7,1],'shape':{'type':'Circle','coordinates':[0,0],'radius':2}}]"

static struct rig rig;

static void stop(void)
{
    rig_stop(&rig);
}

/* Low limits keep each input quick. */
static void start(void)
{
    struct limits limits = limits_default();
    limits.of[LIMIT_ITERATIONS] = 3;
    limits.of[LIMIT_FRACTURE_SITES] = 50;
    limits.of[LIMIT_COVERAGE_VERTICES] = limits.of[LIMIT_VERTICES] = 20000;
    limits.of[LIMIT_REPLY_BYTES] = 4096;
    log_set_level(LEVEL_ERROR);
    rig_start(&rig, &limits);
    atexit(stop);
}

static void drop_all(void)
{
    while (rig.engine.catalogue.sets > 0) {
        const struct link *link = rig.engine.catalogue.entries.first;
        while (!CONTAINER_OF(link, struct entry, link)->counted)
            link = link->next;
        struct name name = CONTAINER_OF(link, struct entry, link)->name;
        struct buffer request = {0};
        buffer_printf(&request, "\x93\x02\xa4%s\x91", "drop");
        pack_text(&request, (struct text){name.bytes, name.size});
        rig_send(&rig, (struct text){request.data, request.size});
        require(rig.reply.size == 0);
        buffer_free(&request);
    }
}

static void check_reply(void)
{
    const struct frame_limits limits = {SIZE_MAX / 2, FRAME_MAX_DEPTH, SIZE_MAX / 2};
    struct frame frame;
    frame_reset(&frame);
    require(rig.reply.size == 0 ||
            (frame_scan(&frame, rig.reply.data, rig.reply.size, &limits) == FRAME_COMPLETE &&
             frame.size == rig.reply.size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!*rig.data.path)
        start();
    require(rig_ask(&rig, "'create',['s',{'keep':'memory'}]") == STATUS_OK &&
            rig_ask(&rig, "'create',['e',{'keep':'memory','space':'earth'}]") == STATUS_OK &&
            rig_ask(&rig, "'put',['s'," BODIES "]") == STATUS_OK &&
            rig_ask(&rig, "'put',['e'," BODIES "]") == STATUS_OK);
    struct text rest = {(const char *)data, size};
    for (size_t used; (used = rig_send(&rig, rest)) > 0;) {
        check_reply();
        rest = (struct text){rest.bytes + used, rest.size - used};
    }
    rig_reconnect(&rig);
    drop_all();
    return 0;
}
