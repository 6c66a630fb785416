/* A file or standard input, unpacked if it is gzip, as chunks of UTF-8. */
#ifndef READ_SOURCE_H
#define READ_SOURCE_H

#include <iconv.h>
#include <stdio.h>
#include <zlib.h>

#include "cli.h"

struct source {
    const char *path; /* NULL for standard input. */
    const char *name; /* For messages. */
    gzFile file;
    uint64_t size; /* Of the file as it lies; 0 if that is not known. */

    struct buffer raw, converted;
    size_t used; /* Of `raw`. */
    bool ended, begun, holding;
    const char *encoding; /* NULL while all has been ASCII. */
    iconv_t converter;
    bool converts;
    struct text chunk; /* The current one. Its bytes may be changed. */
    FILE *copy; /* Of what has been read, where it is to be read again and cannot be rewound. */
    bool replaying;
};

/*
 * "-" is standard input. `encoding` may be NULL. The first bytes are then in `raw`. Every function
 * here says why if it fails, and source_close must still be called.
 */
enum exit_status source_open(struct source *source, const char *path, const char *encoding);
void source_close(struct source *source);

/* Moves `chunk` on. It is empty at the end. */
enum exit_status source_next(struct source *source);

/* Likewise to the first chunk, which source_next then gives too. */
enum exit_status source_peek(struct source *source);

/* For reading it twice. Call the first after source_peek at the latest. */
enum exit_status source_will_rewind(struct source *source);
enum exit_status source_rewind(struct source *source);

/* From 0 to 1; negative if it is not known. */
double source_progress(const struct source *source);

/* Appends text in UTF-8, up to its end or to what cannot be converted. Returns what is left. */
size_t convert_text(iconv_t converter, struct text text, struct buffer *out);

/* False if iconv does not know the encoding. */
bool converter_open(iconv_t *converter, const char *encoding);

#endif
