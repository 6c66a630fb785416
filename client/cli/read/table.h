/* A CSV or TSV file with places in it: finds its delimiter, its header and its columns. */
#ifndef READ_TABLE_H
#define READ_TABLE_H

#include "read/rows.h"

#define NO_COLUMN SIZE_MAX
#define CELL_KEY_COLUMNS 5

struct table {
    struct rows rows;
    char delimiter;
    size_t titles;   /* Rows above the header. */
    bool has_header; /* An OpenCelliD file may have none. */
    bool of_cells;   /* It is an OpenCelliD file. */
    bool in_degrees; /* The x and y columns are named as longitude and latitude. */
    /* How many numbers so far have a point, or a comma, that can only be a decimal mark. */
    size_t sure_points, sure_commas;
    bool is_studied; /* The first pass is over, so those counts are final. */
    struct buffer header, name_bytes;
    struct text *names;
    size_t width;
    size_t x, y, wkt; /* Column numbers: either `x` and `y` are set, or `wkt`. */
    size_t number;    /* Of the current row, from 1. */
    bool had_short_row;
    char problem[640];
};

/* Call source_peek first. On failure these print the reason; table_free must still be called. */
enum exit_status table_open(struct table *table, struct source *source, const struct cli *cli,
                            size_t most_bytes);
enum exit_status table_rewind(struct table *table);
void table_free(struct table *table);

/* `rows.count` is 0 at the end. */
enum exit_status table_next(struct table *table);

/* The first column with that name, in any case; or NO_COLUMN. */
size_t table_column(const struct table *table, const char *name);

/* Finds the radius column by its usual names, or NO_COLUMN. Warns of a near miss. */
size_t table_radius_column(const struct table *table);

/* The decimal mark that most numbers so far have. */
char table_mark(const struct table *table);

/* The column that an option names, or else the usual one. Fails if the named one is not there. */
enum exit_status table_choose(const struct table *table, const char *named, const char *usual,
                              size_t *column);

/* These return NULL, or what is wrong with the current row. */
const char *table_check_row(struct table *table);
const char *table_number(struct table *table, size_t column, double *number);

#endif
