/* One record of a shapefile, and its .dbf. The first two bytes are the record's length. */
#include <arpa/inet.h>

#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t length = size >= 2 ? (data[0] + 256U * data[1]) / 2 * 2 : 0;
    if (size < length + 2)
        return 0;
    /* The header, and then the record's own; or in the index, where the record is. */
    uint32_t words[27] = {htonl(9994), [6] = htonl(54), [25] = htonl(50),
                          htonl((uint32_t)length / 2)};
    struct buffer shapes = {0};
    write_file("a.dbf", data + 2 + length, size - 2 - length);
    write_file("a.shx", words, sizeof words);
    words[6] = htonl(54 + (uint32_t)length / 2);
    buffer_append(&shapes, words, sizeof words);
    buffer_append(&shapes, data + 2, length);
    read_file(write_file("a.shp", shapes.data, shapes.size));
    buffer_free(&shapes);
    return 0;
}
