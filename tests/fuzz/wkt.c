#include "read/wkt.h"
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer shape = {0};
    struct wkt_result result = {0};
    if (wkt_read((struct text){(const char *)data, size}, &shape, &result))
        require_value(text_in(&shape));
    else
        require(*result.problem);
    buffer_free(&shape);
    return 0;
}
