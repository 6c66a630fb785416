/* Framing gives one answer however the bytes arrive, and msgpack-c agrees about what it passes. */
#include <msgpack.h>

#include "fuzz.h"
#include "proto/frame.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct frame_limits limits = {1500, 32, 1000};
    const char *bytes = (const char *)data;
    struct frame whole;
    struct frame dripped;
    frame_reset(&whole);
    frame_reset(&dripped);
    enum frame_result result = frame_scan(&whole, bytes, size, &limits);
    enum frame_result slowly = FRAME_PARTIAL;
    for (size_t arrived = 0; arrived <= size && slowly == FRAME_PARTIAL; arrived++)
        slowly = frame_scan(&dripped, bytes, arrived, &limits);
    require(result == slowly);
    if (result != FRAME_COMPLETE)
        return 0;
    require(whole.size == dripped.size && whole.values == dripped.values &&
            whole.size <= limits.bytes);
    msgpack_unpacked tree;
    size_t offset = 0;
    msgpack_unpacked_init(&tree);
    require(msgpack_unpack_next(&tree, bytes, size, &offset) == MSGPACK_UNPACK_SUCCESS &&
            offset == whole.size);
    msgpack_unpacked_destroy(&tree);
    return 0;
}
