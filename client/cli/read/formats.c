#include "read/formats.h"

#include "encoded.h"
#include "read/archive.h"
#include "read/feature_table.h"
#include "read/gdal.h"
#include "read/json_nan.h"
#include "read/map/map.h"
#include "read/records.h"

#define MAGIC(bytes)                                                                               \
    {                                                                                              \
        bytes, sizeof(bytes) - 1                                                                   \
    }

/* A reader of our own, or else a format of GDAL's; or neither, and why. */
struct format {
    format_reader *read;
    enum gdal_format gdal;
    const char *refusal;
};

static const struct {
    struct text magic;
    struct format format;
} binary_formats[] = {
    {MAGIC("\0\0\x27\x0a"), {.read = shapefile_read}},
    {MAGIC("PK\3\4"), {.read = archive_read}},
    {MAGIC("PK\5\6"), {.read = archive_read}},
    {MAGIC("SQLite format"), {.gdal = GDAL_GEOPACKAGE}},
    {MAGIC("fgb\3"), {.gdal = GDAL_FLATGEOBUF}},
    {MAGIC("\xd0\xcf\x11\xe0"),
     {.refusal = "an old or encrypted workbook; save it as xlsx or CSV"}},
    {MAGIC("BZh9"),
     {.refusal = "compressed with bzip2; pipe it in through bzcat, with - as the file"}},
    {MAGIC("\xfd\x37zXZ"),
     {.refusal = "compressed with xz; pipe it in through xzcat, with - as the file"}},
    {MAGIC("\x28\xb5\x2f\xfd"),
     {.refusal = "compressed with zstd; pipe it in through zstdcat, with - as the file"}},
};

/* By their outermost element. */
static const struct {
    const char *root;
    struct format format;
} xml_formats[] = {
    {"kml", {.gdal = GDAL_KML}},
    {"gpx", {.gdal = GDAL_GPX}},
};

static bool starts_with(struct text text, struct text start)
{
    return text.size >= start.size && memcmp(text.bytes, start.bytes, start.size) == 0;
}

/* The name of the first element, past the declaration and comments, without a namespace prefix. */
static struct text xml_root(struct text head)
{
    const char *end = head.bytes + head.size;
    const char *at = head.bytes;
    while (at && (at = memchr(at, '<', (size_t)(end - at))) && ++at < end &&
           (*at == '?' || *at == '!')) {
        if (starts_with((struct text){at, (size_t)(end - at)}, text_of("!--")))
            at = memmem(at, (size_t)(end - at), "-->", 3);
    }
    struct text name = {at ? at : end, 0};
    for (at = name.bytes; at < end && !strchr(" \t\r\n/>", *at); at++)
        name = *at == ':' ? (struct text){at + 1, 0} : (struct text){name.bytes, name.size + 1};
    return name;
}

static struct format format_of_xml(struct text head)
{
    struct text root = xml_root(head);
    if (map_recognises(text_trim(text_without_mark(head))))
        return (struct format){.read = map_read};
    for (size_t i = 0; i < sizeof xml_formats / sizeof *xml_formats; i++) {
        if (text_is(root, xml_formats[i].root))
            return xml_formats[i].format;
    }
    return (struct format){
        .refusal = "XML of a kind that is not read; convert it, for example with ogr2ogr"};
}

/* What the keys of the outermost object show, and those of its first feature. */
struct probe {
    size_t depth;
    bool is_json, has_key, is_geojson, is_esri, is_topojson;
    bool at_type, in_features, in_geometry;
};

static int on_open(void *context)
{
    struct probe *probe = context;
    probe->is_json = true;
    probe->depth++;
    return true;
}

static int on_close(void *context)
{
    struct probe *probe = context;
    return --probe->depth > (probe->in_features ? 2 : 0);
}

static int on_string(void *context, const unsigned char *bytes, size_t size)
{
    struct probe *probe = context;
    probe->is_topojson |=
        probe->at_type && text_is((struct text){(const char *)bytes, size}, "Topology");
    return true;
}

static int on_key(void *context, const unsigned char *bytes, size_t size)
{
    struct probe *probe = context;
    struct text key = {(const char *)bytes, size};
    probe->has_key = true;
    probe->at_type = probe->depth == 1 && text_is(key, "type");
    if (probe->in_features && probe->depth == 3)
        probe->in_geometry = text_is(key, "geometry");
    if (probe->in_geometry && probe->depth == 4)
        probe->is_esri |= text_is(key, "rings") || text_is(key, "paths") || text_is(key, "x");
    if (probe->depth != 1)
        return true;
    probe->in_features = text_is(key, "features");
    probe->is_esri |= text_is(key, "geometryType");
    probe->is_topojson |= text_is(key, "arcs");
    probe->is_geojson |=
        probe->in_features || text_is(key, "geometry") || text_is(key, "coordinates");

    return !probe->is_geojson || probe->in_features;
}

/* A table's title may be in brackets, but does not start with a brace. */
static bool starts_as_json(struct text head)
{
    struct text rest =
        head.bytes[0] == '[' ? text_trim((struct text){head.bytes + 1, head.size - 1}) : head;
    return rest.size > 0 && rest.bytes[0] == '{';
}

static struct format format_of_text(struct text head)
{
    static const yajl_callbacks callbacks = {.yajl_string = on_string,
                                             .yajl_start_map = on_open,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close,
                                             .yajl_start_array = on_open,
                                             .yajl_end_array = on_close};
    struct probe probe = {0};
    if (head.size == 0 || head.bytes[0] == '\x1e')
        return (struct format){.read = geojson_read};
    if (head.bytes[0] == '<')
        return format_of_xml(head);
    if (map_recognises(head))
        return (struct format){.read = map_read};
    if (json_probe(head, &callbacks, &probe) == yajl_status_error)
        probe.is_json &= probe.has_key || starts_as_json(head);
    if (probe.is_esri)
        return (struct format){.gdal = GDAL_ESRI_JSON};
    if (probe.is_topojson && !probe.is_geojson)
        return (struct format){.gdal = GDAL_TOPOJSON};

    return (struct format){.read = probe.is_json ? geojson_read : csv_read};
}

/* Text has then been peeked at, unless it is XML for GDAL, which minds the encoding that it states.
 */
static enum exit_status guess_format(struct source *source, const struct cli *cli,
                                     struct format *format)
{
    struct text raw = text_in(&source->raw);
    for (size_t i = 0; i < sizeof binary_formats / sizeof *binary_formats; i++) {
        *format = binary_formats[i].format;
        if (starts_with(raw, binary_formats[i].magic))
            return EXIT_ANSWERED;
    }
    if (!source->converts && memchr(raw.bytes, 0, raw.size < 1024 ? raw.size : 1024))
        return cli_fail("%s has NUL bytes, so it is not text; of a shapefile, name the .shp",
                        source->name);
    if (starts_with(text_trim(text_without_mark(raw)), text_of("<"))) {
        *format = format_of_xml(raw);
        if (!format->read)
            return EXIT_ANSWERED;
    }
    if (source_peek(source))
        return EXIT_FAILED;
    struct text head = text_trim(source->chunk);
    *format = records_detect(source->chunk, cli) ? (struct format){.read = csv_read}
                                                 : format_of_text(head);
    return head.size == 0 && source->ended ? cli_fail("%s is empty", source->name) : EXIT_ANSWERED;
}

static enum exit_status detect(struct source *source, const struct cli *cli, struct format *format)
{
    if (guess_format(source, cli, format))
        return EXIT_FAILED;
    if (format->refusal)
        return cli_fail("%s is %s", source->name, format->refusal);
    if (format->read == archive_read && source->container)
        return cli_fail("%s is an archive inside an archive; unpack it first", source->name);
    if (format->read != map_read && format->read != archive_read &&
        formats_refuse_walls(cli, source->name))
        return EXIT_USAGE;
    bool has_layers =
        format->read != geojson_read && format->read != csv_read && format->read != shapefile_read;
    return !has_layers && cli_option(cli, OPTION_LAYER)
               ? cli_misused("--layer names a layer, but %s has none", source->name)
               : EXIT_ANSWERED;
}

enum exit_status formats_refuse_walls(const struct cli *cli, const char *name)
{
    return cli_option(cli, OPTION_WALLS)
               ? cli_misused("--walls is for game maps, but %s is none", name)
               : EXIT_ANSWERED;
}

enum exit_status formats_refuse_columns(const struct cli *cli, const char *name)
{
    return cli_option(cli, OPTION_X) || cli_option(cli, OPTION_Y) || cli_option(cli, OPTION_WKT) ||
                   cli_option(cli, OPTION_LATLON) || cli_option(cli, OPTION_DECIMAL)
               ? cli_misused("--x, --y, --wkt, --latlon and --decimal are for columns, but %s is "
                             "no CSV file or workbook",
                             name)
               : EXIT_ANSWERED;
}

enum exit_status formats_read(struct source *source, const struct cli *cli,
                              struct feature_sink *sink)
{
    struct format format;
    enum exit_status status = detect(source, cli, &format);
    if (status || !format.read)
        return status ? status : gdal_read(format.gdal, source, cli, sink);
    if (format.read != csv_read && format.read != archive_read)
        status = formats_refuse_columns(cli, source->name);
    return status ? status : format.read(source, cli, sink);
}

enum exit_status formats_as_table(struct source *source, const struct cli *cli)
{
    struct format format;
    enum exit_status status = detect(source, cli, &format);
    if (status || !format.read)
        return status ? status : gdal_to_table(format.gdal, source, cli);
    if (format.read == map_read)
        return cli_fail("%s is a game map, not a table; load it, and export it as CSV",
                        source->name);
    if (format.read == shapefile_read || format.read == geojson_read)
        return features_to_table(format.read, source, cli);
    return format.read == archive_read ? archive_to_table(source, cli) : EXIT_ANSWERED;
}

void formats_warn_of_page(const char *name)
{
    cli_warn("%s has only a part of its layer: ArcGIS cut it short (" PAGE_MEMBER "); "
             "download the rest with resultOffset, and load it with --append",
             name);
}
