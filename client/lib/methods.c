/* The typed calls. */
#include <math.h>

#include "proto/value.h"
#include "request.h"

/* Starts a request whose first of `count` parameters is a set's name. */
static bool begin_on(hitgrid *client, const char *method, const char *set, size_t count)
{
    if (!request_begin(client, method))
        return false;
    pack_array(&client->output, count);
    request_string(client, set);
    return true;
}

static hitgrid_status call_plain(hitgrid *client, const char *method, enum form form,
                                 hitgrid_reply **reply)
{
    if (request_begin(client, method))
        pack_array(&client->output, 0);
    return request_end(client, form, reply);
}

hitgrid_status hitgrid_call(hitgrid *client, const char *method, hitgrid_bytes params,
                            hitgrid_reply **reply)
{
    if (params.size == 0)
        return call_plain(client, method, FORM_RAW, reply);
    if (request_begin(client, method))
        request_encoded(client, params, MSGPACK_OBJECT_ARRAY);
    return request_end(client, FORM_RAW, reply);
}

hitgrid_status hitgrid_ping(hitgrid *client, hitgrid_reply **reply)
{
    return call_plain(client, "ping", FORM_RAW, reply);
}

hitgrid_status hitgrid_hello(hitgrid *client, hitgrid_reply **reply)
{
    return call_plain(client, "hello", FORM_FIELDS, reply);
}

hitgrid_status hitgrid_stats(hitgrid *client, hitgrid_reply **reply)
{
    return call_plain(client, "stats", FORM_FIELDS, reply);
}

hitgrid_status hitgrid_sets(hitgrid *client, hitgrid_reply **reply)
{
    return call_plain(client, "sets", FORM_NAMES, reply);
}

static void put_keep(hitgrid *client, hitgrid_keep keep)
{
    pack_string(&client->output, "keep");
    if (keep == HITGRID_KEEP_DEFAULT)
        pack_nil(&client->output);
    else if (request_require(client, (unsigned)keep <= HITGRID_KEEP_CONNECTION, "unknown keep"))
        pack_string(&client->output, keep_name(keep));
}

hitgrid_status hitgrid_create(hitgrid *client, const char *set, const hitgrid_set_options *options,
                              hitgrid_reply **reply)
{
    if (begin_on(client, "create", set, options ? 2 : 1) && options) {
        struct buffer *out = &client->output;
        request_require(client, (unsigned)options->space <= HITGRID_EARTH, "unknown space");
        pack_map(out, options->cell_size != 0 ? 4 : 3);
        pack_string(out, "space");
        pack_string(out, options->space == HITGRID_EARTH ? "earth" : "plane");
        put_keep(client, options->keep);
        pack_string(out, "exist_ok");
        pack_bool(out, options->exist_ok);
        if (options->cell_size != 0) {
            pack_string(out, "cell_size");
            pack_double(out, options->cell_size);
        }
    }
    return request_end(client, FORM_COUNT, reply);
}

hitgrid_status hitgrid_drop(hitgrid *client, const char *set, hitgrid_reply **reply)
{
    begin_on(client, "drop", set, 1);
    return request_end(client, FORM_COUNT, reply);
}

hitgrid_status hitgrid_rename(hitgrid *client, const char *from, const char *to, hitgrid_keep keep,
                              hitgrid_reply **reply)
{
    if (begin_on(client, "rename", from, 3)) {
        request_string(client, to);
        pack_map(&client->output, 1);
        put_keep(client, keep);
    }
    return request_end(client, FORM_COUNT, reply);
}

hitgrid_status hitgrid_info(hitgrid *client, const char *set, hitgrid_reply **reply)
{
    begin_on(client, "info", set, 1);
    return request_end(client, FORM_INFO, reply);
}

hitgrid_status hitgrid_put(hitgrid *client, const char *set, const hitgrid_body *bodies,
                           size_t count, hitgrid_reply **reply)
{
    count = begin_on(client, "put", set, 2) ? request_array(client, bodies, count) : 0;
    for (size_t i = 0; i < count; i++)
        request_body(client, &bodies[i]);
    return request_end(client, FORM_COUNT, reply);
}

hitgrid_status hitgrid_delete(hitgrid *client, const char *set, const hitgrid_id *ids, size_t count,
                              hitgrid_reply **reply)
{
    if (begin_on(client, "delete", set, 2))
        request_ids(client, ids, count);
    return request_end(client, FORM_COUNT, reply);
}

hitgrid_status hitgrid_get(hitgrid *client, const char *set, hitgrid_id id, hitgrid_reply **reply)
{
    if (begin_on(client, "get", set, 2))
        request_id(client, id);
    return request_end(client, FORM_BODY, reply);
}

hitgrid_status hitgrid_centroid(hitgrid *client, const char *set, hitgrid_id id,
                                hitgrid_reply **reply)
{
    if (begin_on(client, "centroid", set, 2))
        request_id(client, id);
    return request_end(client, FORM_POINT, reply);
}

static void put_limit(struct buffer *out, size_t limit)
{
    if (limit > 0) {
        pack_string(out, "limit");
        pack_uint(out, limit);
    }
}

hitgrid_status hitgrid_scan(hitgrid *client, const char *set, const char *cursor, size_t limit,
                            hitgrid_reply **reply)
{
    if (begin_on(client, "scan", set, 2)) {
        pack_map(&client->output, (size_t)(cursor != NULL) + (limit > 0));
        put_limit(&client->output, limit);
        if (cursor) {
            pack_string(&client->output, "cursor");
            pack_string(&client->output, cursor);
        }
    }
    return request_end(client, FORM_PAGE, reply);
}

static void put_number_or_nil(struct buffer *out, double number, double unlimited)
{
    if (number == unlimited)
        pack_nil(out);
    else
        pack_double(out, number);
}

static void put_condition(hitgrid *client, const hitgrid_condition *condition)
{
    struct buffer *out = &client->output;
    request_string(client, condition->key);
    if (condition->match == HITGRID_MATCH_TEXT) {
        request_string(client, condition->text);
    } else if (condition->match == HITGRID_MATCH_FLAG) {
        pack_bool(out, condition->flag);
    } else if (request_require(client, condition->match == HITGRID_MATCH_RANGE, "unknown match")) {
        pack_map(out, 2);
        pack_string(out, "min");
        put_number_or_nil(out, condition->min, -INFINITY);
        pack_string(out, "max");
        put_number_or_nil(out, condition->max, INFINITY);
    }
}

static void put_query_options(hitgrid *client, const hitgrid_query_options *options)
{
    struct buffer *out = &client->output;
    pack_map(out, (size_t)(options->mask != 0) + (options->exclude_count > 0) +
                      (options->where_count > 0) + (options->limit > 0) + options->props);
    put_limit(out, options->limit);
    if (options->mask != 0) {
        pack_string(out, "mask");
        pack_uint(out, options->mask);
    }
    if (options->exclude_count > 0) {
        pack_string(out, "exclude");
        request_ids(client, options->exclude, options->exclude_count);
    }
    if (options->where_count > 0 && request_require(client, options->where, "where is NULL")) {
        pack_string(out, "where");
        pack_map(out, options->where_count);
        for (size_t i = 0; i < options->where_count; i++)
            put_condition(client, &options->where[i]);
    }
    if (options->props) {
        pack_string(out, "props");
        pack_bool(out, true);
    }
}

static void put_packed_points(hitgrid *client, const hitgrid_point *points, size_t count)
{
    struct buffer *out = &client->output;
    if (!request_require(client, points || count == 0, "points is NULL") ||
        !request_require(client, count <= UINT32_MAX / sizeof *points, "too many points to send"))
        return;
    pack_bin_header(out, count * sizeof *points);
    size_t start = out->size;
    buffer_append(out, points, count * sizeof *points);
    for (size_t at = start; value_little_endian(1) != 1 && at < out->size; at += sizeof(double)) {
        uint64_t word;
        memcpy(&word, out->data + at, sizeof word);
        word = value_little_endian(word);
        memcpy(out->data + at, &word, sizeof word);
    }
}

struct question {
    const char *method, *set;
    enum form form;
    const hitgrid_point *points;
    size_t count;
    const double *radius; /* NULL if the method has none. */
    const hitgrid_query_options *options;
};

static hitgrid_status ask(hitgrid *client, struct question question, hitgrid_reply **reply)
{
    size_t params = 2U + (question.radius != NULL) + (question.options != NULL);
    if (begin_on(client, question.method, question.set, params)) {
        if (question.form == FORM_IDS || question.form == FORM_HIT)
            pack_xy(&client->output, question.points->x, question.points->y);
        else
            put_packed_points(client, question.points, question.count);
        if (question.radius)
            put_number_or_nil(&client->output, *question.radius, INFINITY);
        if (question.options)
            put_query_options(client, question.options);
    }
    return request_end(client, question.form, reply);
}

hitgrid_status hitgrid_contains(hitgrid *client, const char *set, hitgrid_point point,
                                const hitgrid_query_options *options, hitgrid_reply **reply)
{
    return ask(client, (struct question){"contains", set, FORM_IDS, &point, 1, NULL, options},
               reply);
}

hitgrid_status hitgrid_contains_many(hitgrid *client, const char *set, const hitgrid_point *points,
                                     size_t count, const hitgrid_query_options *options,
                                     hitgrid_reply **reply)
{
    return ask(client,
               (struct question){"contains_many", set, FORM_MANY_IDS, points, count, NULL, options},
               reply);
}

hitgrid_status hitgrid_closest(hitgrid *client, const char *set, hitgrid_point point, double radius,
                               const hitgrid_query_options *options, hitgrid_reply **reply)
{
    return ask(client, (struct question){"closest", set, FORM_HIT, &point, 1, &radius, options},
               reply);
}

hitgrid_status hitgrid_closest_many(hitgrid *client, const char *set, const hitgrid_point *points,
                                    size_t count, double radius,
                                    const hitgrid_query_options *options, hitgrid_reply **reply)
{
    return ask(
        client,
        (struct question){"closest_many", set, FORM_MANY_HITS, points, count, &radius, options},
        reply);
}
