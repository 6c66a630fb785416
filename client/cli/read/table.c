#include "read/table.h"

#include <ctype.h>
#include <stdlib.h>

#include "encoded.h"
#include "number.h"

#define MOST_TITLES 100
#define CELL_COLUMNS 14
#define CELL_HEADER                                                                                \
    "radio,mcc,net,area,cell,unit,lon,lat,range,samples,changeable,created,updated,averageSignal"

static const char delimiters[] = ",;\t|";

/* Case, spaces and punctuation do not count, nor does a unit in brackets: "Longitude (°)". */
static bool is_called(struct text name, const char *wanted, bool loosely)
{
    name = text_trim(name);
    if (!loosely)
        return name.size == strlen(wanted) && strncasecmp(name.bytes, wanted, name.size) == 0;
    for (size_t i = 0; i < name.size && (i == 0 || !strchr("([", name.bytes[i])); i++) {
        if (isalnum((unsigned char)name.bytes[i]) &&
            tolower((unsigned char)name.bytes[i]) != *wanted++)
            return false;
    }
    return !*wanted;
}

static size_t find_exactly(const struct rows *rows, const char *name)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (is_called(rows_cell(rows, i), name, false))
            return i;
    }
    return NO_COLUMN;
}

static size_t find_any(const struct rows *rows, const char *const *names)
{
    for (; *names; names++) {
        for (size_t i = 0; i < rows->count; i++) {
            if (is_called(rows_cell(rows, i), *names, true))
                return i;
        }
    }
    return NO_COLUMN;
}

#define FIND(rows, ...) find_any(rows, (const char *const[]){__VA_ARGS__, NULL})

/* As a word of the name: `start_lat` or `decimalLatitude`, but not `x_plate`. */
static bool names_degrees(struct text name)
{
    for (size_t i = 0; i + 3 <= name.size; i++) {
        const char *at = name.bytes + i;
        bool starts = i == 0 || !isalpha((unsigned char)at[-1]) || isupper((unsigned char)*at) ||
                      i + 3 == name.size;
        if (starts && (!strncasecmp(at, "lon", 3) || !strncasecmp(at, "lng", 3) ||
                       !strncasecmp(at, "lat", 3)))
            return true;
    }
    return false;
}

/* Such as "Longitude (°W)", whose values may be positive to the west. */
static bool counts_backwards(struct text name)
{
    char letters[16] = "";
    const char *at = memchr(name.bytes, '(', name.size);
    for (size_t count = 0; at && at < name.bytes + name.size && count + 1 < sizeof letters; at++) {
        if (isalpha((unsigned char)*at))
            letters[count++] = (char)tolower((unsigned char)*at);
    }
    const char *side = letters + (!strncmp(letters, "degrees", 7) ? 7
                                  : !strncmp(letters, "deg", 3)   ? 3
                                                                  : 0);
    return !strcmp(side, "w") || !strcmp(side, "s") || !strcmp(side, "west") ||
           !strcmp(side, "south");
}

static enum exit_status check_direction(const struct table *table, const struct cli *cli)
{
    for (int axis = 0; axis < 2 && table->wkt == NO_COLUMN; axis++) {
        struct text name = table->names[axis ? table->y : table->x];
        if (!cli_option(cli, axis ? OPTION_Y : OPTION_X) && counts_backwards(name))
            return cli_fail("column %s may be positive to the %s, where it must be negative. Once "
                            "it is, name it with %s",
                            text_quote(name).text, axis ? "south" : "west", axis ? "--y" : "--x");
    }
    return EXIT_ANSWERED;
}

/* True if the row is a header that has the columns of a place. */
static bool find_places(struct table *table, const struct rows *rows, const struct cli *cli)
{
    const char *wkt = cli_option(cli, OPTION_WKT);
    const char *x = cli_option(cli, OPTION_X);
    const char *y = cli_option(cli, OPTION_Y);
    table->wkt = wkt ? find_exactly(rows, wkt) : x || y ? NO_COLUMN : FIND(rows, "wkt", "wktgeom");
    if (wkt || table->wkt != NO_COLUMN)
        return table->wkt != NO_COLUMN;
    table->x = x ? find_exactly(rows, x) : FIND(rows, "longitude", "lon", "lng", "long");
    table->y = y ? find_exactly(rows, y) : FIND(rows, "latitude", "lat");
    if (table->x == NO_COLUMN || table->y == NO_COLUMN) {
        table->x = x ? table->x : FIND(rows, "x");
        table->y = y ? table->y : FIND(rows, "y");
    }
    if (table->x != NO_COLUMN && table->y != NO_COLUMN) {
        table->in_degrees =
            names_degrees(rows_cell(rows, table->x)) && names_degrees(rows_cell(rows, table->y));
        return true;
    }
    table->wkt = x || y ? NO_COLUMN : FIND(rows, "geometry", "geom", "thegeom");
    return table->wkt != NO_COLUMN;
}

static bool is_cell_row(const struct rows *rows)
{
    double number;
    return rows->count >= CELL_COLUMNS && rows_filled(rows) <= CELL_COLUMNS &&
           FIND(rows, "gsm", "umts", "lte", "nr", "cdma", "nbiot") == 0 &&
           number_scan(rows_cell(rows, 1), '.', &number) != NUMBER_NONE;
}

static bool take_names(struct table *table, const struct rows *header)
{
    table->width = table->has_header ? header->count : CELL_COLUMNS;
    table->names = calloc(table->width, sizeof *table->names);
    buffer_append(&table->name_bytes, header->bytes.data, header->bytes.size);
    buffer_append(&table->header, header->raw.data, header->raw.size);
    if (!table->names || table->name_bytes.failure || table->header.failure)
        return false;
    const char *at = table->name_bytes.data;
    for (size_t i = 0; i < table->width; at += rows_cell(header, i++).size)
        table->names[i] = text_trim((struct text){at, rows_cell(header, i).size});
    const char *const keys[CELL_KEY_COLUMNS] = {"radio", "mcc", "net", "area", "cell"};
    table->of_cells = true;
    for (size_t i = 0; i < CELL_KEY_COLUMNS; i++)
        table->of_cells &= table_column(table, keys[i]) != NO_COLUMN;
    return true;
}

/* Leaves `rows` at the header, and returns how many rows are above it; or MOST_TITLES. */
static size_t find_header(struct table *table, struct rows *rows, const struct cli *cli)
{
    for (size_t above = 0; above < MOST_TITLES && !rows_next(rows) && rows->count > 0; above++) {
        table->has_header = !is_cell_row(rows);
        if (!table->has_header) {
            char header[] = CELL_HEADER;
            for (char *comma = header; table->delimiter != ',' && (comma = strchr(comma, ','));)
                *comma = table->delimiter;
            rows_free(rows);
            rows_begin(rows, NULL, text_of(header), table->delimiter, SIZE_MAX);
            rows_next(rows);
        }
        if (find_places(table, rows, cli))
            return above;
    }
    return MOST_TITLES;
}

static size_t try_delimiter(struct table *table, struct rows *rows, struct text head,
                            char delimiter, const struct cli *cli)
{
    table->delimiter = delimiter;
    rows_begin(rows, NULL, head, delimiter, SIZE_MAX);
    return find_header(table, rows, cli);
}

static enum exit_status refuse_header(const struct source *source, const struct cli *cli)
{
    struct text rest = text_trim(source->chunk);
    struct text first = text_trim(text_take_line(&rest));
    bool named =
        cli_option(cli, OPTION_X) || cli_option(cli, OPTION_Y) || cli_option(cli, OPTION_WKT);
    return cli_fail("%s %s; it starts with %s", source->name,
                    named ? "has no header with the columns that --x, --y or --wkt name"
                          : "has no header with lon and lat, x and y, or WKT. Name the columns "
                            "with --x and --y, or --wkt",
                    text_quote(first).text);
}

static enum exit_status skip_header(struct table *table, struct source *source, size_t most_bytes)
{
    enum exit_status status = EXIT_ANSWERED;
    rows_begin(&table->rows, source, (struct text){0}, table->delimiter, most_bytes);
    table->number = 0;
    for (size_t i = 0; i < table->titles + table->has_header && !status; i++)
        status = rows_next(&table->rows);
    return status;
}

enum exit_status table_open(struct table *table, struct source *source, const struct cli *cli,
                            size_t most_bytes)
{
    struct rows header;
    char best = 0;
    *table = (struct table){.titles = MOST_TITLES};
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        size_t above = try_delimiter(table, &header, source->chunk, *delimiter, cli);
        /*
         * A lone WKT column is found with any delimiter, so the one that finds more columns wins.
         */
        if (above < table->titles ||
            (best && above == table->titles && header.count > table->width)) {
            best = *delimiter;
            table->titles = above;
            table->width = header.count;
        }
        rows_free(&header);
    }
    if (!best)
        return refuse_header(source, cli);
    try_delimiter(table, &header, source->chunk, best, cli);
    bool taken = take_names(table, &header);
    size_t line = header.line;
    rows_free(&header);
    if (!taken || table->width > MOST_COLUMNS)
        return taken ? cli_fail("%s has more than %d columns", source->name, MOST_COLUMNS)
                     : cli_fail("out of memory");
    if (check_direction(table, cli))
        return EXIT_FAILED;
    if (table->titles > 0 && table->has_header)
        cli_warn("the header is line %zu; what is above it is not read", line);
    else if (table->titles > 0)
        cli_warn("the %zu rows above the first cell are not read", table->titles);
    return skip_header(table, source, most_bytes);
}

enum exit_status table_rewind(struct table *table)
{
    struct source *source = table->rows.source;
    rows_free(&table->rows);
    table->is_studied = true;
    return source_rewind(source) ? EXIT_FAILED : skip_header(table, source, table->rows.most_bytes);
}

void table_free(struct table *table)
{
    rows_free(&table->rows);
    buffer_free(&table->header);
    buffer_free(&table->name_bytes);
    free(table->names);
}

enum exit_status table_next(struct table *table)
{
    struct rows *rows = &table->rows;
    if (rows_next(rows))
        return EXIT_FAILED;
    table->number++;
    bool is_short = rows->count < table->width && rows_filled(rows) > 0;
    if (is_short && rows->unterminated && !table->had_short_row)
        return cli_fail("%s is cut short: its last line, %zu, has %zu of the %zu cells and no end",
                        rows->source->name, rows->line, rows->count, table->width);
    size_t last_needed = table->wkt != NO_COLUMN ? table->wkt
                         : table->x > table->y   ? table->x
                                                 : table->y;
    table->had_short_row |= is_short && !rows->unterminated && rows->count > last_needed;
    return EXIT_ANSWERED;
}

size_t table_column(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->width; i++) {
        if (is_called(table->names[i], name, false))
            return i;
    }
    return NO_COLUMN;
}

size_t table_radius_column(const struct table *table)
{
    const char *const names[] = {"radius", "radius (m)", "radius(m)", "radius [m]", "radius_m"};
    size_t found = NO_COLUMN;
    for (size_t i = 0; i < sizeof names / sizeof *names && found == NO_COLUMN; i++)
        found = table_column(table, names[i]);
    for (size_t i = 0; i < table->width; i++) {
        if (found == NO_COLUMN ? is_called(table->names[i], "radius", true)
                               : i == found && table->wkt != NO_COLUMN)
            cli_warn("column %s is read as a property; %s", text_quote(table->names[i]).text,
                     table->wkt == NO_COLUMN
                         ? "--radius-column takes it for the radius, in the set's units"
                         : "a radius goes with x and y, not with WKT");
    }
    return table->wkt == NO_COLUMN ? found : NO_COLUMN;
}

enum exit_status table_choose(const struct table *table, const char *named, const char *usual,
                              size_t *column)
{
    *column = table_column(table, named ? named : usual);
    return !named || *column != NO_COLUMN
               ? EXIT_ANSWERED
               : cli_fail("%s has no column %s; its header is %s", table->rows.source->name,
                          quote(named).text, text_quote(text_in(&table->header)).text);
}

const char *table_check_row(struct table *table)
{
    const struct rows *rows = &table->rows;
    if (rows->ran_on) {
        snprintf(table->problem, sizeof table->problem,
                 "a quote is not closed, so it takes in all up to line %zu",
                 rows->lines_ended + rows->unterminated);
        return table->problem;
    }
    if (rows->count <= table->width || rows_filled(rows) <= table->width)
        return NULL;
    snprintf(table->problem, sizeof table->problem,
             "it has %zu cells, and the header %zu; a cell with a '%c' in it needs quotes",
             rows_filled(rows), table->width, table->delimiter);
    return table->problem;
}

char table_mark(const struct table *table)
{
    bool unknown = table->sure_points == 0 && table->sure_commas == 0;
    return table->sure_commas > table->sure_points || (unknown && table->delimiter == ';') ? ','
                                                                                           : '.';
}

const char *table_number(struct table *table, size_t column, double *number)
{
    struct text cell = text_trim(rows_cell(&table->rows, column));
    bool in_degrees = table->in_degrees && (column == table->x || column == table->y);
    const char *fault = cell.size == 0 ? "is empty" : "is not a number";
    char mark = number_scan(cell, '.', number) != NUMBER_NONE ? '.' : ',';
    if (mark == '.' || number_scan(cell, ',', number) != NUMBER_NONE) {
        bool sure = in_degrees || !number_may_be_grouped(cell, mark);
        if (sure && !table->is_studied && memchr(cell.bytes, mark, cell.size))
            ++*(mark == '.' ? &table->sure_points : &table->sure_commas);
        if (sure || mark == table_mark(table))
            return NULL;
        fault = mark == '.'
                    ? "may have thousands after its point, as other rows have decimal commas"
                    : "may have a decimal comma or thousands; save numbers without separators";
    }
    snprintf(table->problem, sizeof table->problem, "%s%scolumn %s %s",
             cell.size ? text_quote(cell).text : "", cell.size ? " in " : "",
             text_quote(table->names[column]).text, fault);
    return table->problem;
}
