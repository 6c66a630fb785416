/*
 * A Tiled map, and the templates and tilesets beside it, as encoded values without their tile data.
 */
#ifndef READ_TILED_FILES_H
#define READ_TILED_FILES_H

#include "read/source.h"

struct companion {
    char *path;
    struct buffer content;
    const char *problem; /* Why it has no content. */
    bool reported;
    struct companion *next;
};

/* Says why if it fails. */
enum exit_status tiled_parse(struct source *source, struct buffer *out);

/*
 * Loads the template or tileset that the file at `from` refers to as `name`, or finds it in
 * `known`. `from` is NULL for standard input. NULL if out of memory.
 */
struct companion *tiled_companion(struct companion **known, const char *from, struct text name);

void tiled_companions_free(struct companion *known);

#endif
