#include "read/gdal.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "read/formats.h"
#include "read/gdal_output.h"
#include "read/gdal_run.h"
#include "read/layers.h"
#include "read/scratch_folder.h"

static const struct format {
    const char *name, *extension;
    const char *driver; /* The only one that is let in, but for those that write our input. */
    bool is_json, is_kml, is_workbook;
} formats[] = {
    [GDAL_KML] = {"KML", "kml", "LIBKML", .is_kml = true},
    [GDAL_KMZ] = {"KMZ", "kmz", "LIBKML", .is_kml = true},
    [GDAL_GPX] = {"GPX", "gpx", "GPX"},
    [GDAL_GEOPACKAGE] = {"GeoPackage", "gpkg", "GPKG"},
    [GDAL_FLATGEOBUF] = {"FlatGeobuf", "fgb", "FlatGeobuf"},
    [GDAL_TOPOJSON] = {"TopoJSON", "json", "TopoJSON", .is_json = true},
    [GDAL_ESRI_JSON] = {"Esri JSON", "json", "ESRIJSON", .is_json = true},
    [GDAL_XLSX] = {"xlsx workbook", "xlsx", "XLSX", .is_workbook = true},
};

struct dataset {
    const struct format *format;
    char name[PATH_MAX], purpose[PATH_MAX + 16]; /* For messages. */
    struct scratch_folder folder;
    char address[sizeof(struct scratch_path) + 16]; /* What GDAL opens. */
    struct buffer skipped_drivers;
    struct gdal_run run;
    struct layers layers;
};

/* GDAL gets a name of our choosing: it reads meaning into names, and looks at files beside them. */
static enum exit_status place_file(struct dataset *dataset, struct source *source)
{
    const struct format *format = dataset->format;
    if (scratch_folder_make(&dataset->folder))
        return EXIT_FAILED;
    struct scratch_path path = scratch_folder_file(&dataset->folder, format->extension);
    snprintf(dataset->address, sizeof dataset->address, "%s%s%s",
             format->is_json ? format->driver : "", format->is_json ? ":" : "", path.text);
    if (format->is_json || !source_is_plain_file(source))
        return source_save(source, format->is_json, path.text);
    char original[PATH_MAX];
    return realpath(source->path, original) && symlink(original, path.text) == 0
               ? EXIT_ANSWERED
               : cli_fail("cannot link to %s from $TMPDIR: %s", source->name, strerror(errno));
}

/* GDAL can only be told which drivers to leave out. It lists each as "  NAME -vector- (rw): ...".
 */
static enum exit_status allow_one_driver(struct dataset *dataset)
{
    char line[256];
    bool has_driver = false;
    if (gdal_run_strictly(&dataset->run, (const char *[]){"ogrinfo", "--formats", NULL}))
        return EXIT_FAILED;
    while (fgets(line, sizeof line, dataset->run.output)) {
        const char *end = strstr(line, " -");
        struct text driver = text_trim((struct text){line, end ? (size_t)(end - line) : 0});
        has_driver |= text_is(driver, dataset->format->driver);
        if (driver.size > 0 && !text_is(driver, dataset->format->driver) &&
            !text_is(driver, "GeoJSON") && !text_is(driver, "CSV"))
            buffer_printf(&dataset->skipped_drivers, "%.*s,", (int)driver.size, driver.bytes);
    }
    buffer_append(&dataset->skipped_drivers, "", 1);
    dataset->run.skipped_drivers = dataset->skipped_drivers.data;
    if (!has_driver)
        return cli_fail(
            "%s needs GDAL's driver %s, which this GDAL lacks; the package gdal-bin has it",
            dataset->purpose, dataset->format->driver);
    return dataset->skipped_drivers.failure ? cli_fail("out of memory") : EXIT_ANSWERED;
}

static bool take_prefix(struct text *line, const char *prefix)
{
    size_t size = strlen(prefix);
    bool has_it = line->size >= size && memcmp(line->bytes, prefix, size) == 0;
    *line = has_it ? (struct text){line->bytes + size, line->size - size} : *line;
    return has_it;
}

/* The WKT takes one line, and those after it that are indented. */
static char *take_wkt(struct text *rest)
{
    const char *start = rest->bytes;
    do
        text_take_line(rest);
    while (rest->size > 0 && rest->bytes[0] == ' ');
    return strndup(start, (size_t)(rest->bytes - start));
}

static enum exit_status read_summary(struct dataset *dataset, struct text rest)
{
    struct layer *layer = NULL;
    while (rest.size > 0) {
        struct text line = text_take_line(&rest);
        if (take_prefix(&line, "Layer name: ")) {
            layer = layers_add(&dataset->layers, line, dataset->name);
            if (!layer)
                return EXIT_FAILED;
            /* These repeat the vertices of a GPX file's tracks and routes. */
            layer->is_minor = dataset->format == &formats[GDAL_GPX] &&
                              (text_is(line, "track_points") || text_is(line, "route_points"));
        } else if (layer && text_is(line, "Layer SRS WKT:") && !layer->wkt) {
            layer->wkt = take_wkt(&rest);
        } else if (layer) {
            layer->is_table |= text_is(line, "Geometry: None");
            layer->is_minor |= text_is(line, "Feature Count: 0");
        }
    }
    bool has_geometry = false;
    for (size_t i = 0; i < dataset->layers.count; i++)
        has_geometry |= !dataset->layers.all[i].is_table && !dataset->layers.all[i].is_minor;
    for (size_t i = 0; i < dataset->layers.count; i++)
        dataset->layers.all[i].is_minor |= has_geometry && dataset->layers.all[i].is_table;
    return EXIT_ANSWERED;
}

static enum exit_status list_layers(struct dataset *dataset)
{
    if (gdal_run_strictly(&dataset->run, (const char *[]){"ogrinfo", "-ro", "-so", "-al", "-nomd",
                                                          "-noextent", dataset->address, NULL}))
        return EXIT_FAILED;
    char *summary = NULL;
    ssize_t size = getdelim(&summary, &(size_t){0}, '\0', dataset->run.output);
    enum exit_status status =
        read_summary(dataset, (struct text){summary, size > 0 ? (size_t)size : 0});
    free(summary);
    return status;
}

/* The member may come before the features or after them, and GDAL does not pass it on. */
static bool is_one_page(const struct dataset *dataset)
{
    FILE *file = fopen(scratch_folder_file(&dataset->folder, "json").text, "r");
    char *member = NULL;
    size_t capacity = 0;
    bool is_page = false;
    while (file && !is_page && getdelim(&member, &capacity, ',', file) > 0) {
        const char *key = strstr(member, "\"" PAGE_MEMBER "\"");
        is_page = key && strstr(key, "true");
    }
    free(member);
    if (file)
        fclose(file);
    return is_page;
}

static enum exit_status open_dataset(struct dataset *dataset, struct source *source,
                                     const struct cli *cli)
{
    snprintf(dataset->name, sizeof dataset->name, "%s (%s)", source->name, dataset->format->name);
    snprintf(dataset->purpose, sizeof dataset->purpose, "reading %s", dataset->name);
    dataset->run.purpose = dataset->purpose;
    if (dataset->format->is_kml &&
        (memmem(source->raw.data, source->raw.size, "<NetworkLink>", 13) ||
         memmem(source->raw.data, source->raw.size, "<NetworkLink ", 13)))
        cli_warn("%s has links to other files, which are not followed", source->name);
    if (allow_one_driver(dataset) || place_file(dataset, source) || list_layers(dataset))
        return EXIT_FAILED;
    if (dataset->format == &formats[GDAL_ESRI_JSON] && is_one_page(dataset))
        formats_warn_of_page(source->name);
    dataset->run.relays_warnings = true;
    return layers_choose(&dataset->layers, cli, dataset->name);
}

static void close_dataset(struct dataset *dataset)
{
    scratch_folder_remove(&dataset->folder);
    buffer_free(&dataset->skipped_drivers);
    gdal_run_free(&dataset->run);
    layers_free(&dataset->layers);
}

/* Runs ogr2ogr on a layer. `options` ends with NULL. */
static enum exit_status convert(struct dataset *dataset, const struct layer *layer,
                                const char *const *options)
{
    const char *words[32] = {"ogr2ogr",     "-dim",          "XY", "-nlt", "CONVERT_TO_LINEAR",
                             "/vsistdout/", dataset->address};
    size_t count = 7;
    struct buffer query = {0};
    while (*options)
        words[count++] = *options++;
    if (layer->name[0] == '-') {
        /* As an argument of its own, this name would be taken for an option. */
        buffer_printf(&query, "SELECT * FROM \"");
        for (const char *at = layer->name; *at; at++)
            buffer_printf(&query, *at == '"' ? "\\%c" : "%c", *at);
        buffer_append(&query, "\"", 2);
        memcpy(words + count, (const char *[]){"-dialect", "OGRSQL", "-sql", query.data},
               4 * sizeof *words);
    } else {
        words[count] = layer->name;
    }
    enum exit_status status =
        query.failure ? cli_fail("out of memory") : gdal_run_strictly(&dataset->run, words);
    buffer_free(&query);
    return status;
}

/* GDAL gives a GeoPackage's "undefined" systems names that start so. */
static enum evidence crs_of_layer(const struct layer *layer, struct crs *crs)
{
    bool is_defined = layer->wkt && !strstr(layer->wkt, "[\"Undefined ");
    return crs_of_wkt(crs, text_of(is_defined ? layer->wkt : ""));
}

static enum exit_status open_table(struct dataset *dataset, const struct layer *layer,
                                   struct source *table, const char *name)
{
    struct crs crs;
    bool is_on_other_datum = crs_of_layer(layer, &crs) == SAYS_EARTH && !crs.is_wgs84;
    if (convert(dataset, layer,
                (const char *[]){"-f", "CSV", "-lco", "GEOMETRY=AS_WKT", "-lco",
                                 "STRING_QUOTING=IF_NEEDED", is_on_other_datum ? "-t_srs" : NULL,
                                 "EPSG:4326", NULL}))
        return EXIT_FAILED;
    /* GDAL heads a sheet with names of its own: Field1, Field2 and so on. */
    for (int byte = 0; dataset->format->is_workbook && byte != '\n' && byte != EOF;)
        byte = getc(dataset->run.output);
    return source_open_file(table, dataset->run.output, name, NULL) ? EXIT_FAILED
                                                                    : source_peek(table);
}

static enum exit_status read_features(struct dataset *dataset, const struct layer *layer,
                                      const struct cli *cli, struct feature_sink *sink)
{
    bool keeps_fids = dataset->format == &formats[GDAL_GEOPACKAGE];
    enum evidence evidence = crs_of_layer(layer, &sink->crs);
    enum exit_status status = formats_refuse_columns(cli, dataset->name);
    status = status ? status
                    : sink->space(sink, evidence == SAYS_NOTHING ? SUGGESTS_EARTH : evidence,
                                  evidence == SAYS_EARTH ? "its coordinate system is geographic"
                                  : evidence == SAYS_PLANE
                                      ? "its coordinate system is projected"
                                      : "it names no coordinate system and is taken for degrees");
    status = status ? status
                    : convert(dataset, layer,
                              (const char *[]){"-f", "GeoJSON", "-lco", "SIGNIFICANT_FIGURES=17",
                                               "-noNativeData",
                                               keeps_fids ? "-preserve_fid" : "-unsetFid", NULL});
    return status ? status
                  : gdal_output_read(dataset->run.output, dataset->name, dataset->format->is_kml,
                                     sink);
}

enum exit_status gdal_read(enum gdal_format format, struct source *source, const struct cli *cli,
                           struct feature_sink *sink)
{
    struct dataset dataset = {.format = &formats[format]};
    struct layer_sink series = {.to = sink};
    enum exit_status status = open_dataset(&dataset, source, cli);
    for (size_t i = 0; i < dataset.layers.count && !status; i++) {
        const struct layer *layer = &dataset.layers.all[i];
        struct source table = {0};
        layer_sink_begin(&series);
        if (layer->is_chosen && layer->is_table) {
            status = open_table(&dataset, layer, &table, source->name);
            status = status ? status : csv_read(&table, cli, &series.sink);
        } else if (layer->is_chosen) {
            status = read_features(&dataset, layer, cli, &series.sink);
        }
        source_close(&table);
    }
    close_dataset(&dataset);
    return status;
}

enum exit_status gdal_to_table(enum gdal_format format, struct source *source,
                               const struct cli *cli)
{
    struct dataset dataset = {.format = &formats[format]};
    struct source table = {0};
    enum exit_status status = open_dataset(&dataset, source, cli);
    if (!status && dataset.layers.chosen > 1)
        status = cli_misused("a table comes from one layer, so give --layer once");
    for (size_t i = 0; i < dataset.layers.count && !status; i++) {
        if (dataset.layers.all[i].is_chosen)
            status = open_table(&dataset, &dataset.layers.all[i], &table, source->name);
    }
    table.name = source->name;
    source_close(source);
    *source = table;
    close_dataset(&dataset);
    return status;
}
