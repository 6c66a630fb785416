/* Writes a watch's events. */
#ifndef CODEC_WATCH_WIRE_H
#define CODEC_WATCH_WIRE_H

#include "proto/buffer.h"
#include "sets/watch.h"

/* Writes an array of `[kind, zone, mover]` rows, or of `[zone, mover]` without `with_kinds`. */
void watch_pack_events(const struct watch *watch, bool with_kinds, struct buffer *out);

#endif
