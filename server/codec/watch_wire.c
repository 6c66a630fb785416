#include "codec/watch_wire.h"

#include "codec/body_wire.h"

void watch_pack_events(const struct watch *watch, bool with_kinds, struct buffer *out)
{
    pack_array(out, watch->event_count);
    for (size_t i = 0; i < watch->event_count; i++) {
        pack_array(out, with_kinds ? 3 : 2);
        if (with_kinds)
            pack_string(out, watch->events[i].ending ? "exit" : "enter");
        body_pack_id(out, watch->events[i].bodies[ZONES]);
        body_pack_id(out, watch->events[i].bodies[MOVERS]);
    }
}
