#include "proto/frame.h"

#include "proto/cursor.h"

static enum frame_result open_container(struct frame *frame, uint64_t children,
                                        const struct frame_limits *limits)
{
    while (frame->depth > 0 && frame->owed < frame->closes_at[frame->depth - 1])
        frame->depth--;
    if (frame->depth >= limits->depth)
        return FRAME_TOO_DEEP;
    frame->closes_at[frame->depth++] = frame->owed;
    frame->owed += children;
    frame->values += children;
    return frame->values > limits->values ? FRAME_TOO_MANY : FRAME_PARTIAL;
}

static bool starts_array(unsigned char first)
{
    return (first & 0xf0) == 0x90 || first == 0xdc || first == 0xdd;
}

enum frame_result frame_scan(struct frame *frame, const char *bytes, size_t available,
                             const struct frame_limits *limits)
{
    if (available > 0 && !starts_array((unsigned char)bytes[0]))
        return FRAME_MALFORMED;
    while (frame->owed > 0 && frame->size < available) {
        struct cursor cursor = {bytes + frame->size, bytes + available};
        msgpack_object head;
        enum head_result read = cursor_head(&cursor, &head);
        if (read != HEAD_READ)
            return read == HEAD_CUT ? FRAME_PARTIAL : FRAME_MALFORMED;
        frame->size = (uint64_t)(cursor.at - bytes) + head_payload(&head);
        frame->owed--;
        if (head.type == MSGPACK_OBJECT_ARRAY || head.type == MSGPACK_OBJECT_MAP) {
            enum frame_result result = open_container(frame, head_children(&head), limits);
            if (result != FRAME_PARTIAL)
                return result;
        }
        /* Each value still owed takes a byte at least. */
        if (frame->size + frame->owed > limits->bytes)
            return FRAME_TOO_LONG;
    }
    return frame->owed == 0 && frame->size <= available ? FRAME_COMPLETE : FRAME_PARTIAL;
}
