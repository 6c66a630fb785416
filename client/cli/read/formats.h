/* The file formats. docs/formats.md is the reference. */
#ifndef READ_FORMATS_H
#define READ_FORMATS_H

#include "read/feature.h"

/* Tells the format from the content and reads it all. Says why if the file as a whole is bad. */
enum exit_status formats_read(struct source *source, const struct cli *cli,
                              struct feature_sink *sink);

/*
 * Readies a source for table_open. A workbook, an archive or a file of features is replaced by its
 * table, as CSV or as records; --layer says which.
 */
enum exit_status formats_as_table(struct source *source, const struct cli *cli);

/* For a file that is no table: fails if an option names a table's columns. */
enum exit_status formats_refuse_columns(const struct cli *cli, const char *name);

/* For a file that is no game map: fails if --walls is given. */
enum exit_status formats_refuse_walls(const struct cli *cli, const char *name);

/* ArcGIS sets this member to true in a download that is only one page of a layer. */
#define PAGE_MEMBER "exceededTransferLimit"
void formats_warn_of_page(const char *name);

typedef enum exit_status format_reader(struct source *source, const struct cli *cli,
                                       struct feature_sink *sink);

format_reader geojson_read, csv_read, shapefile_read;

#endif
