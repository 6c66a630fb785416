/* The readers of GeoJSON, CSV and Tiled maps, with gzip and the encodings. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_file(write_file("file", data, size));
    return 0;
}
