/*
 * Finds where a message ends, as its bytes arrive and without allocating. msgpack-c reserves
 * whatever a header claims, so it is only ever given messages that passed through here.
 */
#ifndef PROTO_FRAME_H
#define PROTO_FRAME_H

#include <stddef.h>
#include <stdint.h>

#define FRAME_MAX_DEPTH 48

struct frame_limits {
    size_t bytes, depth, values;
};

struct frame {
    uint64_t size;   /* Bytes scanned, and those promised by a str, bin or ext header. */
    uint64_t values; /* Values seen, and those promised by array and map headers. */
    uint64_t owed;   /* Promised values that have not begun. */
    size_t depth;
    uint64_t closes_at[FRAME_MAX_DEPTH]; /* What `owed` is when each open container ends. */
};

enum frame_result {
    FRAME_COMPLETE,
    FRAME_PARTIAL,
    FRAME_MALFORMED,
    FRAME_TOO_LONG,
    FRAME_TOO_DEEP,
    FRAME_TOO_MANY
};

static inline void frame_reset(struct frame *frame)
{
    frame->size = 0;
    frame->values = 1;
    frame->owed = 1;
    frame->depth = 0;
}

/*
 * Scans on from where the last call stopped. `bytes` is the start of the message, which may have
 * moved since. A message must be one array. After FRAME_COMPLETE, frame->size is its length.
 */
enum frame_result frame_scan(struct frame *frame, const char *bytes, size_t available,
                             const struct frame_limits *limits);

#endif
