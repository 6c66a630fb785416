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

/* `at` is past the opening one. Returns `end` if there is none. */
static const char *closing_quote(const char *at, const char *end)
{
    while ((at = memchr(at, '"', (size_t)(end - at))) && at + 1 < end && at[1] == '"')
        at += 2;
    return at ? at : end;
}

static bool parse(struct rows *rows, const char *start, const char *end)
{
    size_t size = (size_t)(end - start);
    return csv_parse(&rows->parser, start, size, end_cell, end_row, rows) == size;
}

/* Ends a quoted cell with this text, quotes and all. */
static bool parse_literally(struct rows *rows, const char *start, const char *end)
{
    const char *quotes = "\"\"";
    bool parsed = true;
    for (; start < end && parsed; start++)
        parsed = *start == '"' ? parse(rows, quotes, quotes + 2) : parse(rows, start, start + 1);
    return parsed && parse(rows, quotes, quotes + 1);
}

/* Left to itself, libcsv would stay inside the quotes of `"Big" Joe` for the rest of the file. */
static bool parse_quoted_line(struct rows *rows, const char *start, const char *end)
{
    bool parsed = true;
    for (const char *cell = start, *stop; cell < end && parsed; cell = stop + 1) {
        bool continued = rows->in_quotes;
        while (!continued && cell + 1 < end && *cell == ' ')
            cell++;
        bool quoted = continued || *cell == '"';
        const char *inner = cell + (quoted && !continued);
        const char *close = quoted ? closing_quote(inner, end) : cell;
        buffer_append(&rows->quoted, &quoted, !continued);
        rows->in_quotes = close == end;
        stop = memchr(close, csv_get_delim(&rows->parser), (size_t)(end - close));
        stop = stop ? stop : end;
        if (quoted && text_trim((struct text){close, (size_t)(stop - close)}).size > 1) {
            parsed = parse(rows, start, inner) && parse_literally(rows, cell, stop);
            rows->ran_on |= continued;
            start = stop;
        }
    }
    return parsed && parse(rows, start, end);
}

/* The part of the row that has not been parsed. */
static bool parse_line(struct rows *rows)
{
    size_t size = rows->raw.size - rows->parsed;
    const char *start = size > 0 ? rows->raw.data + rows->parsed : "";
    return rows->in_quotes || memchr(start, '"', size)
               ? parse_quoted_line(rows, start, start + size)
               : parse(rows, start, start + size);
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
    buffer_append(&rows->raw, start, size);
    if (!ends || rows->raw.failure)
        return !rows->raw.failure;
    bool parsed = parse_line(rows) && parse(rows, start + size, start + size + 1);
    buffer_append(&rows->raw, start + size, !rows->whole);
    if (!rows->whole && text_trim((struct text){rows->raw.data, rows->raw.size}).size == 0)
        rows->raw.size = rows->quoted.size = 0;
    rows->parsed = rows->raw.size;
    return parsed && !rows->raw.failure && !rows->bytes.failure && !rows->ends.failure &&
           !rows->quoted.failure;
}

static enum exit_status fail(const struct rows *rows, const char *why)
{
    return rows->source ? cli_fail("%s, line %zu: %s", rows->source->name, rows->line, why)
                        : EXIT_FAILED;
}

enum exit_status rows_next(struct rows *rows)
{
    rows->raw.size = rows->bytes.size = rows->ends.size = rows->count = 0;
    rows->quoted.size = rows->parsed = 0;
    rows->whole = rows->unterminated = rows->ran_on = false;
    while (!rows->whole) {
        if (rows->rest.size == 0 && rows->source) {
            if (source_next(rows->source))
                return EXIT_FAILED;
            rows->rest = rows->source->chunk;
        }
        if (rows->rest.size == 0) {
            rows->unterminated = true;
            if (!parse_line(rows))
                return fail(rows, "out of memory");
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
    buffer_free(&rows->quoted);
}
