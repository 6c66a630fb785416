#include "spool.h"

#include <errno.h>

static enum exit_status fail(void)
{
    return cli_fail("cannot use a temporary file: %s; TMPDIR names the folder for it",
                    strerror(errno));
}

static bool put(FILE *file, const void *bytes, size_t size)
{
    return size == 0 || fwrite(bytes, size, 1, file) == 1;
}

static bool get(FILE *file, void *bytes, size_t size)
{
    return size == 0 || fread(bytes, size, 1, file) == 1;
}

enum exit_status spool_add(struct spool *spool, const void *head, size_t head_size,
                           struct text bytes)
{
    if (!spool->file)
        spool->file = cli_temporary_file();
    FILE *file = spool->file;
    spool->count++;
    bool written = file && put(file, head, head_size) &&
                   put(file, &bytes.size, sizeof bytes.size) && put(file, bytes.bytes, bytes.size);
    return written ? EXIT_ANSWERED : fail();
}

enum exit_status spool_take(struct spool *spool, void *head, size_t head_size, struct text *bytes)
{
    FILE *file = spool->file;
    size_t size;
    if ((!spool->rewound && fseek(file, 0, SEEK_SET) != 0) || !get(file, head, head_size) ||
        !get(file, &size, sizeof size) || !buffer_reserve(&spool->bytes, size) ||
        !get(file, spool->bytes.data, size))
        return fail();
    *bytes = (struct text){spool->bytes.data, size};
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
