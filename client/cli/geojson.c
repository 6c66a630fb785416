#include "geojson.h"

#include <errno.h>

#include "json_read.h"
#include "proto/cursor.h"
#include "proto/shape_type.h"
#include "proto/value.h"

#define CHUNK ((size_t)64 << 10)

struct value {
    struct buffer bytes;
    struct json_packer packer;
    size_t line;
};

/* A top-level value is packed whole, but for its list of features, whose elements go one by one. */
struct reader {
    const char *name;
    struct feature_sink *sink;
    enum exit_status status;
    struct value top, element;
    bool at_features_key, in_list, had_list;
    size_t count;

    yajl_handle parser;
    const unsigned char *chunk;
    size_t chunk_size, counted, line;
};

static size_t line_at(struct reader *reader, size_t offset)
{
    for (; reader->counted < offset && reader->counted < reader->chunk_size; reader->counted++)
        reader->line += reader->chunk[reader->counted] == '\n';
    return reader->line;
}

static size_t current_line(struct reader *reader)
{
    return line_at(reader, yajl_get_bytes_consumed(reader->parser));
}

static struct text type_of(struct text object)
{
    struct text member = encoded_member(object, "type");
    struct text type = {"", 0};
    msgpack_object head;
    if (member.size > 0 &&
        cursor_next(&(struct cursor){member.bytes, member.bytes + member.size}, &head))
        value_text(&head, &type);
    return type;
}

static bool is_packed(const struct value *value)
{
    return !value->bytes.failure && value->packer.deepest <= JSON_MAX_DEPTH;
}

/* False if the value is neither a feature nor a geometry. */
static bool describe(const struct value *value, struct feature *feature)
{
    struct text object = {value->bytes.data, value->bytes.size};
    if (!is_packed(value)) {
        feature->problem =
            value->bytes.failure ? "it is too large for one message" : "it is nested too deeply";
        return true;
    }
    struct text type = type_of(object);
    if (shape_type_named(type) < SHAPE_TYPE_COUNT) {
        feature->shape = object;
        feature->depth++;
        return true;
    }
    feature->id = encoded_member(object, "id");
    feature->shape = encoded_member(object, "geometry");
    feature->props = encoded_member(object, "properties");
    /* Some writers cannot tell an empty map from an empty array. */
    if (text_is(feature->props, "\x90"))
        feature->props.size = 0;
    bool is_feature = feature->shape.size > 0 || text_is(type, "Feature");
    if (feature->shape.size == 0)
        feature->problem = is_feature ? "it has no geometry" : "it is not a feature";
    return is_feature;
}

static void hand_over(struct reader *reader, const struct value *value, bool listed)
{
    struct feature feature = {.number = reader->count + 1,
                              .line = value->line,
                              .depth = value->packer.deepest,
                              .values = value->packer.values};
    if (value->bytes.failure == STATUS_NO_MEMORY) {
        reader->status = cli_fail("out of memory");
    } else if (describe(value, &feature) || listed) {
        reader->count++;
        reader->status = reader->sink->take(reader->sink, &feature);
    } else {
        struct text type = type_of((struct text){value->bytes.data, value->bytes.size});
        reader->status =
            cli_fail("%s, line %zu: not GeoJSON: %s", reader->name, value->line,
                     text_is(type, "Topology")            ? "it is TopoJSON; convert it first"
                     : text_is(type, "FeatureCollection") ? "the collection has no features array"
                                                          : "expected features or a geometry");
    }
}

/* Where the next event goes. */
static struct json_packer *target(struct reader *reader)
{
    struct value *value = reader->in_list ? &reader->element : &reader->top;
    if (value->packer.depth == 0) {
        buffer_rewind(&value->bytes, 0);
        value->packer = (struct json_packer){.out = &value->bytes};
        value->line = current_line(reader);
    }
    reader->at_features_key = false;
    return &value->packer;
}

/* After each event that may have ended a value. */
static int settle(struct reader *reader)
{
    if (reader->in_list) {
        if (reader->element.packer.depth == 0)
            hand_over(reader, &reader->element, true);
    } else if (reader->top.packer.depth == 0) {
        if (!reader->had_list)
            hand_over(reader, &reader->top, false);
        reader->had_list = false;
    }
    return reader->status == EXIT_ANSWERED;
}

static int on_null(void *reader)
{
    return json_packer_callbacks.yajl_null(target(reader)) && settle(reader);
}

static int on_boolean(void *reader, int value)
{
    return json_packer_callbacks.yajl_boolean(target(reader), value) && settle(reader);
}

static int on_number(void *reader, const char *text, size_t size)
{
    return json_packer_callbacks.yajl_number(target(reader), text, size) && settle(reader);
}

static int on_string(void *reader, const unsigned char *text, size_t size)
{
    return json_packer_callbacks.yajl_string(target(reader), text, size) && settle(reader);
}

static int on_open_map(void *reader)
{
    return json_packer_callbacks.yajl_start_map(target(reader));
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    struct reader *reader = context;
    json_packer_callbacks.yajl_map_key(target(reader), text, size);
    reader->at_features_key = !reader->in_list && reader->top.packer.depth == 1 &&
                              text_is((struct text){(const char *)text, size}, "features");
    return true;
}

static int on_close_map(void *reader)
{
    return json_packer_callbacks.yajl_end_map(target(reader)) && settle(reader);
}

static int on_open_array(void *context)
{
    struct reader *reader = context;
    bool opens_list =
        !reader->in_list && (reader->at_features_key || reader->top.packer.depth == 0);
    json_packer_callbacks.yajl_start_array(target(reader));
    reader->in_list |= opens_list;
    reader->had_list |= opens_list;
    return true;
}

static int on_close_array(void *context)
{
    struct reader *reader = context;
    if (reader->element.packer.depth == 0)
        reader->in_list = false;
    return json_packer_callbacks.yajl_end_array(target(reader)) && settle(reader);
}

/* What the start of a file shows it to be, if that is something other than JSON in UTF-8. */
static const char *foreign_format(const unsigned char *start, size_t size)
{
    if (size >= 2 && start[0] == 0x1f && start[1] == 0x8b)
        return "it is compressed; pipe it in through zcat, with - as the file";
    if (size >= 4 && memcmp(start, "PK\3\4", 4) == 0)
        return "it is a zip archive; unpack it first";
    if (size >= 4 && memcmp(start, "\0\0\x27\x0a", 4) == 0)
        return "it is a shapefile, and this version reads only GeoJSON";
    if (size >= 2 && (start[0] >= 0xfe || start[0] == 0 || start[1] == 0))
        return "it is UTF-16 or binary; save it as UTF-8";
    size_t blank = 0;
    while (blank < size && strchr(" \t\r\n\x1e", start[blank]))
        blank++;
    return blank < size && !strchr("{[/", start[blank])
               ? "it does not start like JSON, and this version reads only GeoJSON"
               : NULL;
}

static enum exit_status syntax_error(struct reader *reader)
{
    if (reader->status)
        return reader->status;
    struct json_problem problem = json_problem_of(reader->parser);
    return cli_fail("%s, line %zu: %s%s", reader->name, current_line(reader), problem.text,
                    strstr(problem.text, "UTF8") ? "; save the file as UTF-8" : "");
}

static enum exit_status read_chunks(struct reader *reader, FILE *file)
{
    static unsigned char chunk[CHUNK];
    size_t size;
    for (bool first = true; (size = fread(chunk, 1, CHUNK, file)) > 0; first = false) {
        if (first && size >= 3 && memcmp(chunk, "\xef\xbb\xbf", 3) == 0)
            memset(chunk, ' ', 3);
        const char *foreign = first ? foreign_format(chunk, size) : NULL;
        if (foreign)
            return cli_fail("%s: %s", reader->name, foreign);
        /* The separator of GeoJSON text sequences. */
        for (unsigned char *at = chunk; (at = memchr(at, 0x1e, size - (size_t)(at - chunk)));)
            *at = '\r';
        reader->chunk = chunk;
        reader->chunk_size = size;
        reader->counted = 0;
        if (yajl_parse(reader->parser, chunk, size) != yajl_status_ok)
            return syntax_error(reader);
        line_at(reader, size);
    }
    if (ferror(file))
        return cli_fail("cannot read %s: %s", reader->name, strerror(errno));
    if (reader->top.line == 0)
        return cli_fail("%s is empty", reader->name);
    if (reader->top.packer.depth > 0)
        return cli_fail("%s is cut short: it ends at line %zu with a bracket still open",
                        reader->name, reader->line);
    return yajl_complete_parse(reader->parser) == yajl_status_ok ? EXIT_ANSWERED
                                                                 : syntax_error(reader);
}

enum exit_status geojson_read(FILE *file, const char *name, struct feature_sink *sink)
{
    static const yajl_callbacks callbacks = {on_null,      on_boolean,    NULL,          NULL,
                                             on_number,    on_string,     on_open_map,   on_key,
                                             on_close_map, on_open_array, on_close_array};
    struct reader reader = {.name = name, .sink = sink, .line = 1};
    reader.top.bytes.limit = reader.element.bytes.limit = sink->most_bytes;
    reader.parser = yajl_alloc(&callbacks, NULL, &reader);
    if (!reader.parser)
        return cli_fail("out of memory");
    yajl_config(reader.parser, yajl_allow_multiple_values, true);
    yajl_config(reader.parser, yajl_allow_comments, true);
    enum exit_status status = read_chunks(&reader, file);
    yajl_free(reader.parser);
    buffer_free(&reader.top.bytes);
    buffer_free(&reader.element.bytes);
    return status;
}
