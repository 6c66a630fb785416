#include "read/rows.h"

static void end_cell(void *bytes, size_t size, void *context)
{
    struct rows *rows = context;
    if (rows->count > MOST_COLUMNS)
        return;
    buffer_append(&rows->bytes, bytes, size);
    buffer_append(&rows->ends, &rows->bytes.size, sizeof(size_t));
    rows->count += !rows->ends.failure;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((struct rows *)context)->whole = true;
}

static int is_space(unsigned char byte)
{
    return byte == ' ';
}

void rows_begin(struct rows *rows, struct source *source, struct text text, char delimiter,
                size_t most_bytes)
{
    *rows = (struct rows){source, text, .most_bytes = most_bytes};
    csv_init(&rows->parser, 0);
    csv_set_delim(&rows->parser, (unsigned char)delimiter);
    csv_set_space_func(&rows->parser, is_space);
    csv_set_blk_size(&rows->parser, (size_t)1 << 20);
}

/* A line at a time, so that the parser stops where a row ends. */
static bool feed_line(struct rows *rows)
{
    const char *start = rows->rest.bytes;
    size_t size = 0;
    while (size < rows->rest.size && start[size] != '\n' && start[size] != '\r')
        size++;
    bool ends = size < rows->rest.size;
    if (rows->raw.size == 0)
        rows->line = rows->lines_ended + 1;
    rows->lines_ended += ends && !(size == 0 && rows->after_return && *start == '\n');
    rows->after_return = ends && start[size] == '\r';
    rows->rest = (struct text){start + size + ends, rows->rest.size - size - ends};
    bool parsed =
        csv_parse(&rows->parser, start, size + ends, end_cell, end_row, rows) == size + ends;
    buffer_append(&rows->raw, start, size + (ends && !rows->whole));
    if (ends && text_trim((struct text){rows->raw.data, rows->raw.size}).size == 0 && !rows->whole)
        rows->raw.size = 0;
    return parsed && !rows->raw.failure && !rows->bytes.failure && !rows->ends.failure;
}

static enum exit_status fail(const struct rows *rows, const char *why)
{
    return rows->source ? cli_fail("%s, line %zu: %s", rows->source->name, rows->line, why)
                        : EXIT_FAILED;
}

enum exit_status rows_next(struct rows *rows)
{
    rows->raw.size = rows->bytes.size = rows->ends.size = rows->count = 0;
    rows->whole = rows->unterminated = false;
    while (!rows->whole) {
        if (rows->rest.size == 0 && rows->source) {
            if (source_next(rows->source))
                return EXIT_FAILED;
            rows->rest = rows->source->chunk;
        }
        if (rows->rest.size == 0) {
            rows->unterminated = true;
            csv_set_opts(&rows->parser, CSV_STRICT | CSV_STRICT_FINI);
            return csv_fini(&rows->parser, end_cell, end_row, rows) == 0
                       ? EXIT_ANSWERED
                       : fail(rows, "a quote is never closed, or the file is cut short");
        }
        if (!feed_line(rows))
            return fail(rows, "out of memory");
        if (rows->raw.size > rows->most_bytes)
            return fail(rows, "the row is too long to hold; is a quote never closed?");
    }
    return EXIT_ANSWERED;
}

size_t rows_filled(const struct rows *rows)
{
    size_t count = rows->count;
    while (count > 0 && text_trim(rows_cell(rows, count - 1)).size == 0)
        count--;
    return count;
}

void rows_free(struct rows *rows)
{
    csv_free(&rows->parser);
    buffer_free(&rows->raw);
    buffer_free(&rows->bytes);
    buffer_free(&rows->ends);
}
