#include "read/tiled_files.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "encoded.h"
#include "read/json_stream.h"

#define MOST_BYTES ((size_t)512 << 20)

/*
 * Packs all but the values of "data" and "chunks". Inside properties those are a user's own names.
 */
struct sieve {
    struct json_packer packer;
    size_t properties_depth; /* Of the map that has the properties being read; else 0. */
    bool skipping;
    size_t skipped_depth;
};

/* For a scalar, `change` is 0. */
static bool skips(struct sieve *sieve, int change)
{
    if (!sieve->skipping)
        return false;
    sieve->skipped_depth += (size_t)change;
    sieve->skipping = sieve->skipped_depth > 0;
    return true;
}

static int on_null(void *sieve)
{
    return skips(sieve, 0) || json_packer_callbacks.yajl_null(sieve);
}

static int on_boolean(void *sieve, int value)
{
    return skips(sieve, 0) || json_packer_callbacks.yajl_boolean(sieve, value);
}

static int on_number(void *sieve, const char *text, size_t size)
{
    return skips(sieve, 0) || json_packer_callbacks.yajl_number(sieve, text, size);
}

static int on_string(void *sieve, const unsigned char *text, size_t size)
{
    return skips(sieve, 0) || json_packer_callbacks.yajl_string(sieve, text, size);
}

static int on_open(void *sieve)
{
    return skips(sieve, 1) || json_packer_callbacks.yajl_start_array(sieve);
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    struct sieve *sieve = context;
    struct text key = {(const char *)text, size};
    if (sieve->skipping)
        return true;
    if (sieve->packer.depth <= sieve->properties_depth || sieve->properties_depth == 0)
        sieve->properties_depth = text_is(key, "properties") ? sieve->packer.depth : 0;
    sieve->skipping =
        sieve->properties_depth == 0 && (text_is(key, "data") || text_is(key, "chunks"));
    return sieve->skipping || json_packer_callbacks.yajl_map_key(sieve, text, size);
}

static int on_close_map(void *context)
{
    struct sieve *sieve = context;
    if (!sieve->skipping && sieve->packer.depth == sieve->properties_depth)
        sieve->properties_depth = 0;
    return skips(sieve, -1) || json_packer_callbacks.yajl_end_map(sieve);
}

static int on_close_array(void *sieve)
{
    return skips(sieve, -1) || json_packer_callbacks.yajl_end_array(sieve);
}

enum exit_status tiled_parse(struct source *source, struct buffer *out)
{
    static const yajl_callbacks callbacks = {on_null,      on_boolean, NULL,          NULL,
                                             on_number,    on_string,  on_open,       on_key,
                                             on_close_map, on_open,    on_close_array};
    struct sieve sieve = {.packer.out = out};
    out->limit = MOST_BYTES;
    if (json_stream_run(&(struct json_stream){.source = source}, &callbacks, &sieve))
        return EXIT_FAILED;
    if (out->failure || sieve.packer.deepest > JSON_MAX_DEPTH || sieve.packer.depth > 0)
        return cli_fail("%s is %s", source->name,
                        out->failure             ? "too large"
                        : sieve.packer.depth > 0 ? "cut short"
                                                 : "nested too deeply");
    return EXIT_ANSWERED;
}

static const char *read_companion(struct companion *companion)
{
    const char *dot = strrchr(companion->path, '.');
    struct stat status;
    if (dot && (strcasecmp(dot, ".tx") == 0 || strcasecmp(dot, ".tsx") == 0 ||
                strcasecmp(dot, ".xml") == 0))
        return "is XML; save it as JSON";
    if (stat(companion->path, &status) != 0 || !S_ISREG(status.st_mode))
        return "is missing";
    struct source source;
    bool read =
        !source_open(&source, companion->path, NULL) && !tiled_parse(&source, &companion->content);
    source_close(&source);
    if (!read)
        buffer_free(&companion->content);
    return read ? NULL : "cannot be read as JSON";
}

struct companion *tiled_companion(struct companion **known, const char *from, struct text name)
{
    const char *slash = from ? strrchr(from, '/') : NULL;
    struct text folder = slash ? (struct text){from, (size_t)(slash + 1 - from)} : text_of("./");
    char *path;
    if (name.size > 0 && name.bytes[0] == '/')
        folder.size = 0;
    if (asprintf(&path, "%.*s%.*s", (int)folder.size, folder.bytes, (int)name.size, name.bytes) < 0)
        return NULL;
    struct companion *companion = *known;
    while (companion && strcmp(companion->path, path) != 0)
        companion = companion->next;
    struct companion *fresh = companion ? NULL : calloc(1, sizeof *fresh);
    if (!fresh) {
        free(path);
        return companion;
    }
    *fresh = (struct companion){path, .next = *known};
    fresh->problem = read_companion(fresh);
    return *known = fresh;
}

void tiled_companions_free(struct companion *known)
{
    while (known) {
        struct companion *next = known->next;
        free(known->path);
        buffer_free(&known->content);
        free(known);
        known = next;
    }
}
