/* GeoJSON: a collection, a feature, a bare geometry, or any series or array of these. */
#include "encoded.h"
#include "proto/shape_type.h"
#include "read/formats.h"
#include "read/json_nan.h"
#include "read/json_stream.h"

struct value {
    struct buffer bytes;
    struct json_packer packer;
    size_t line;
    bool has_nan;
};

/* A top-level value is packed whole, but for its list of features, whose elements go one by one. */
struct reader {
    struct json_stream stream;
    struct feature_sink *sink;
    struct value top, element;
    bool at_features_key, in_list, had_list, warned_of_nan;
    struct buffer props;
    size_t count;
    size_t member_start; /* In `top`: of the key being read, if its value may tell the space. */
};

static struct text type_of(struct text object)
{
    return encoded_string(encoded_member(object, "type"));
}

static bool is_packed(const struct value *value)
{
    return !value->bytes.failure && value->packer.deepest <= JSON_MAX_DEPTH;
}

/* False if the value is neither a feature nor a geometry. */
static bool describe(const struct value *value, struct feature *feature)
{
    struct text object = text_in(&value->bytes);
    if (!is_packed(value)) {
        feature->problem =
            value->bytes.failure ? "it is too large for one message" : "it is nested too deeply";
        return true;
    }
    struct text type = type_of(object);
    if (shape_type_named(type) < SHAPE_TYPE_COUNT) {
        feature->shape = object;
        return true;
    }
    feature->id = encoded_member(object, "id");
    feature->shape = encoded_member(object, "geometry");
    feature->props = encoded_member(object, "properties");
    feature->mask = encoded_member(object, MASK_MEMBER);
    /* Some writers cannot tell an empty map from an empty array. */
    if (text_is(feature->props, "\x90"))
        feature->props.size = 0;
    bool is_feature = feature->shape.size > 0 || text_is(type, "Feature");
    if (feature->shape.size == 0)
        feature->problem = is_feature ? "it has no geometry" : "it is not a feature";
    return is_feature;
}

static void leave_out_nan(struct reader *reader, struct feature *feature)
{
    if (!reader->warned_of_nan)
        cli_warn("%s: " NAN_IS_LEFT_OUT, format_place(feature->place).text);
    reader->warned_of_nan = true;
    buffer_rewind(&reader->props, 0);
    if (!is_not_finite(feature->props))
        pack_finite(&reader->props, feature->props);
    feature->props = text_in(&reader->props);
    feature->id.size = is_not_finite(feature->id) ? 0 : feature->id.size;
    feature->problem = reader->props.failure ? "out of memory" : feature->problem;
}

static void hand_over(struct reader *reader, const struct value *value, bool listed)
{
    struct feature feature = {.place = {"feature", reader->count + 1, value->line}};
    enum exit_status *status = &reader->stream.status;
    if (value->bytes.failure == STATUS_NO_MEMORY) {
        *status = cli_fail("out of memory");
    } else if (describe(value, &feature) || listed) {
        reader->count++;
        if (value->has_nan)
            leave_out_nan(reader, &feature);
        reader->sink->progress = source_progress(reader->stream.source);
        *status = reader->sink->take(reader->sink, &feature);
    } else {
        struct text type = type_of(text_in(&value->bytes));
        *status =
            cli_fail("%s, line %zu: not GeoJSON: %s", reader->stream.source->name, value->line,
                     text_is(type, "FeatureCollection") ? "the collection has no features array"
                                                        : "expected features or a geometry");
    }
}

/* A `crs` is from before RFC 7946: {"properties": {"name": "urn:ogc:def:crs:EPSG::3857"}}. */
static enum evidence read_crs(struct text member, struct crs *crs)
{
    struct text properties = encoded_member(member, "properties");
    struct text name =
        encoded_string(properties.size > 0 ? encoded_member(properties, "name") : member);
    struct text code = encoded_member(properties, "code");
    double number = encoded_number(code, 0);
    enum evidence evidence = number >= 1000 && number <= 1e9
                                 ? crs_of_code(crs, (unsigned long)number)
                                 : crs_of_name(crs, name.size > 0 ? name : encoded_string(code));
    return evidence == SAYS_NOTHING ? SUGGESTS_EARTH : evidence;
}

/* Once a member of the outermost object is whole. */
static bool end_member(struct reader *reader)
{
    struct value *top = &reader->top;
    if (reader->in_list || top->packer.depth != 1 || reader->member_start == 0 || !is_packed(top))
        return true;
    struct items member = {
        {top->bytes.data + reader->member_start, top->bytes.data + top->bytes.size}, 2};
    reader->member_start = 0;
    bool is_crs = text_is(encoded_string(items_next(&member)), "crs");
    struct text value = items_next(&member);
    enum evidence evidence = is_crs ? read_crs(value, &reader->sink->crs)
                             : text_is(encoded_string(value), "plane") ? SAYS_PLANE
                                                                       : SAYS_EARTH;
    const char *why = !is_crs                  ? "the file says so"
                      : evidence == SAYS_PLANE ? "its crs is projected"
                                               : "it is GeoJSON";
    reader->sink->crs.is_late = reader->had_list;
    reader->stream.status = reader->sink->space(reader->sink, evidence, why);
    return reader->stream.status == EXIT_ANSWERED;
}

/* Where the next event goes. */
static struct json_packer *target(struct reader *reader)
{
    struct value *value = reader->in_list ? &reader->element : &reader->top;
    if (value->packer.depth == 0) {
        buffer_rewind(&value->bytes, 0);
        value->packer = (struct json_packer){.out = &value->bytes};
        value->has_nan = false;
        value->line = json_stream_line(&reader->stream);
    }
    reader->at_features_key = false;
    return &value->packer;
}

static bool is_one_page(struct text collection)
{
    return text_is(encoded_member(collection, PAGE_MEMBER), "\xc3") ||
           text_is(encoded_member(encoded_member(collection, "properties"), PAGE_MEMBER), "\xc3");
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
        else if (is_packed(&reader->top) && is_one_page(text_in(&reader->top.bytes)))
            formats_warn_of_page(reader->stream.source->name);
        reader->had_list = false;
        reader->member_start = 0;
    }
    return reader->stream.status == EXIT_ANSWERED;
}

static int on_null(void *reader)
{
    return json_packer_callbacks.yajl_null(target(reader)) && settle(reader);
}

static int on_boolean(void *reader, int value)
{
    return json_packer_callbacks.yajl_boolean(target(reader), value) && settle(reader);
}

static int on_number(void *context, const char *text, size_t size)
{
    struct reader *reader = context;
    struct json_packer *packer = target(reader);
    if (stands_for_nan(text, size))
        (reader->in_list ? &reader->element : &reader->top)->has_nan = true;
    return json_packer_callbacks.yajl_number(packer, text, size) && settle(reader);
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
    bool outermost = !reader->in_list && reader->top.packer.depth == 1;
    struct text key = {(const char *)text, outermost ? size : 0};
    if (!end_member(reader))
        return false;
    if (text_is(key, "crs") || text_is(key, SPACE_MEMBER))
        reader->member_start = reader->top.bytes.size;
    json_packer_callbacks.yajl_map_key(target(reader), text, size);
    reader->at_features_key = text_is(key, "features");
    return true;
}

static int on_close_map(void *reader)
{
    return end_member(reader) && json_packer_callbacks.yajl_end_map(target(reader)) &&
           settle(reader);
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

enum exit_status geojson_read(struct source *source, const struct cli *cli,
                              struct feature_sink *sink)
{
    static const yajl_callbacks callbacks = {on_null,      on_boolean,    NULL,          NULL,
                                             on_number,    on_string,     on_open_map,   on_key,
                                             on_close_map, on_open_array, on_close_array};
    struct reader reader = {{.source = source, .allows_nan = true}, .sink = sink};
    (void)cli;
    reader.top.bytes.limit = reader.element.bytes.limit = sink->most_bytes;
    enum exit_status status = sink->space(sink, SUGGESTS_EARTH, "it is GeoJSON");
    status = status ? status : json_stream_run(&reader.stream, &callbacks, &reader);
    /* yajl lets a series end in the middle of a value that is not its first. */
    if (!status && reader.top.packer.depth > 0)
        status = json_stream_cut_short(&reader.stream);
    buffer_free(&reader.props);
    buffer_free(&reader.top.bytes);
    buffer_free(&reader.element.bytes);
    return status;
}
