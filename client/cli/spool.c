#include "spool.h"

#include <errno.h>

static enum exit_status fail(void)
{
    return cli_fail("cannot keep repeated ids in a temporary file: %s", strerror(errno));
}

static bool put(FILE *file, const void *bytes, size_t size)
{
    return size == 0 || fwrite(bytes, size, 1, file) == 1;
}

enum exit_status spool_add(struct spool *spool, const struct feature *feature,
                           const struct chosen_id *id)
{
    if (!spool->file)
        spool->file = tmpfile();
    FILE *file = spool->file;
    spool->count++;
    bool written = file && put(file, feature, sizeof *feature) && put(file, id, sizeof *id) &&
                   put(file, feature->shape.bytes, feature->shape.size) &&
                   put(file, feature->props.bytes, feature->props.size);
    return written ? EXIT_ANSWERED : fail();
}

enum exit_status spool_take(struct spool *spool, struct feature *feature, struct chosen_id *id)
{
    FILE *file = spool->file;
    if ((!spool->rewound && fseek(file, 0, SEEK_SET) != 0) ||
        fread(feature, sizeof *feature, 1, file) != 1 || fread(id, sizeof *id, 1, file) != 1)
        return fail();
    size_t size = feature->shape.size + feature->props.size;
    if (!buffer_reserve(&spool->bytes, size) || fread(spool->bytes.data, size, 1, file) != 1)
        return fail();
    feature->id = (struct text){0};
    feature->shape.bytes = spool->bytes.data;
    feature->props.bytes = spool->bytes.data + feature->shape.size;
    spool->rewound = true;
    spool->count--;
    return EXIT_ANSWERED;
}

void spool_free(struct spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    buffer_free(&spool->bytes);
}
