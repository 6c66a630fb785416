/* The typed calls that take filters. */
#include <math.h>

#include "request.h"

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

/* Starts the map, with room for `own` more keys that the caller then writes. */
static void put_options(hitgrid *client, const hitgrid_query_options *options, size_t own)
{
    static const hitgrid_query_options none;
    struct buffer *out = &client->output;
    options = options ? options : &none;
    size_t count = own + (options->mask != 0) + (options->exclude_count > 0) +
                   (options->where_count > 0) + (options->limit > 0) + options->props;
    if (count > 0)
        pack_map(out, count);
    else
        pack_nil(out);
    if (options->limit > 0) {
        pack_string(out, "limit");
        pack_uint(out, options->limit);
    }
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

struct question {
    const char *method, *set;
    enum form form;
    const hitgrid_query_options *options;
    size_t count;
    const hitgrid_point *points;
    const double *radius;    /* NULL if the method has none. */
    const hitgrid_point *to; /* Of rays. */
};

static void put_points(hitgrid *client, const struct question *question,
                       const hitgrid_point *points)
{
    if (!(question->form & FORM_MANY)) {
        pack_xy(&client->output, points->x, points->y);
        return;
    }
    char *bytes = request_records(client, points, question->count, 2);
    if (bytes) {
        memcpy(bytes, points, question->count * sizeof *points);
        request_order_words(bytes, 2 * question->count);
    }
}

/* Up to the options. */
static bool put_question(hitgrid *client, const struct question *question)
{
    bool rays = question->form % FORM_MANY == FORM_RAY;
    if (!request_begin_on(client, question->method, question->set,
                          question->radius || rays ? 4 : 3))
        return false;
    put_points(client, question, question->points);
    if (rays)
        put_points(client, question, question->to);
    if (question->radius)
        put_number_or_nil(&client->output, *question->radius, INFINITY);
    return true;
}

static hitgrid_status ask(hitgrid *client, struct question question, hitgrid_reply **reply)
{
    if (put_question(client, &question))
        put_options(client, question.options, 0);
    return request_end(client, question.form, reply);
}

hitgrid_status hitgrid_contains(hitgrid *client, const char *set, hitgrid_point point,
                                const hitgrid_query_options *options, hitgrid_reply **reply)
{
    return ask(client, (struct question){"contains", set, FORM_IDS, options, 1, .points = &point},
               reply);
}

hitgrid_status hitgrid_contains_many(hitgrid *client, const char *set, const hitgrid_point *points,
                                     size_t count, const hitgrid_query_options *options,
                                     hitgrid_reply **reply)
{
    return ask(client,
               (struct question){"contains_many", set, FORM_MANY | FORM_IDS, options, count,
                                 .points = points},
               reply);
}

hitgrid_status hitgrid_closest(hitgrid *client, const char *set, hitgrid_point point, double radius,
                               const hitgrid_query_options *options, hitgrid_reply **reply)
{
    return ask(client,
               (struct question){"closest", set, FORM_HIT, options, 1, &point, .radius = &radius},
               reply);
}

hitgrid_status hitgrid_closest_many(hitgrid *client, const char *set, const hitgrid_point *points,
                                    size_t count, double radius,
                                    const hitgrid_query_options *options, hitgrid_reply **reply)
{
    return ask(client,
               (struct question){"closest_many", set, FORM_MANY | FORM_HIT, options, count, points,
                                 .radius = &radius},
               reply);
}

hitgrid_status hitgrid_within(hitgrid *client, const char *set, hitgrid_point point, double radius,
                              const hitgrid_query_options *options, hitgrid_reply **reply)
{
    return ask(client,
               (struct question){"within", set, FORM_HITS, options, 1, &point, .radius = &radius},
               reply);
}

hitgrid_status hitgrid_within_many(hitgrid *client, const char *set, const hitgrid_point *points,
                                   size_t count, double radius,
                                   const hitgrid_query_options *options, hitgrid_reply **reply)
{
    return ask(client,
               (struct question){"within_many", set, FORM_MANY | FORM_HITS, options, count, points,
                                 .radius = &radius},
               reply);
}

hitgrid_status hitgrid_raycast(hitgrid *client, const char *set, hitgrid_point from,
                               hitgrid_point to, const hitgrid_query_options *options,
                               hitgrid_reply **reply)
{
    return ask(client, (struct question){"raycast", set, FORM_RAY, options, 1, &from, .to = &to},
               reply);
}

hitgrid_status hitgrid_raycast_many(hitgrid *client, const char *set, const hitgrid_point *from,
                                    const hitgrid_point *to, size_t count,
                                    const hitgrid_query_options *options, hitgrid_reply **reply)
{
    return ask(client,
               (struct question){"raycast_many", set, FORM_MANY | FORM_RAY, options, count, from,
                                 .to = to},
               reply);
}

hitgrid_status hitgrid_overlaps(hitgrid *client, const char *set, const hitgrid_shape *shape,
                                const hitgrid_query_options *options, hitgrid_reply **reply)
{
    if (request_begin_on(client, "overlaps", set, 3)) {
        request_shape(client, shape);
        put_options(client, options, 0);
    }
    return request_end(client, FORM_IDS, reply);
}

hitgrid_status hitgrid_overlaps_many(hitgrid *client, const char *set, const hitgrid_shape *shapes,
                                     size_t count, const hitgrid_query_options *options,
                                     hitgrid_reply **reply)
{
    if (request_begin_on(client, "overlaps_many", set, 3)) {
        count = request_array(client, shapes, count);
        for (size_t i = 0; i < count; i++)
            request_shape(client, &shapes[i]);
        put_options(client, options, 0);
    }
    return request_end(client, FORM_MANY | FORM_IDS, reply);
}

static void put_cover(hitgrid *client, const hitgrid_cover *cover)
{
    struct buffer *out = &client->output;
    pack_string(out, "cover");
    if (cover->sets || cover->set_count > 0) {
        size_t count = request_array(client, cover->sets, cover->set_count);
        for (size_t i = 0; cover->sets && i < count; i++)
            request_string(client, cover->sets[i]);
    } else {
        pack_nil(out);
    }
    pack_string(out, "cover_mask");
    if (cover->mask != 0)
        pack_uint(out, cover->mask);
    else
        pack_nil(out);
}

hitgrid_status hitgrid_blast(hitgrid *client, const char *set, hitgrid_point point, double radius,
                             const hitgrid_cover *cover, const hitgrid_query_options *options,
                             hitgrid_reply **reply)
{
    const struct question question = {"blast", set, FORM_BLAST, .points = &point, &radius};
    if (put_question(client, &question)) {
        put_options(client, options, cover ? 2 : 0);
        if (cover)
            put_cover(client, cover);
    }
    return request_end(client, FORM_BLAST, reply);
}

hitgrid_status hitgrid_collisions(hitgrid *client, const char *set, hitgrid_collider collider,
                                  double blend, const hitgrid_query_options *options,
                                  hitgrid_reply **reply)
{
    if (request_begin_on(client, "collisions", set, 2)) {
        struct buffer *out = &client->output;
        put_options(client, options, 1);
        pack_string(out, "circle");
        request_require(client, (unsigned)collider <= HITGRID_BLENDED_CIRCLES, "unknown collider");
        if (collider == HITGRID_SHAPES)
            pack_nil(out);
        else if (collider == HITGRID_BLENDED_CIRCLES)
            pack_double(out, blend);
        else
            pack_string(out, collider == HITGRID_INNER_CIRCLES ? "inner" : "min");
    }
    return request_end(client, FORM_MANY | FORM_IDS, reply);
}

hitgrid_status hitgrid_watch(hitgrid *client, const char *zones, const char *movers, double range,
                             double margin, const hitgrid_query_options *options,
                             hitgrid_reply **reply)
{
    if (request_begin_on(client, "watch", zones, 3)) {
        request_string(client, movers);
        put_options(client, options, 2);
        pack_string(&client->output, "range");
        pack_double(&client->output, range);
        pack_string(&client->output, "margin");
        pack_double(&client->output, margin);
    }
    return request_end(client, FORM_WATCH, reply);
}

hitgrid_status hitgrid_unwatch(hitgrid *client, uint64_t watch, hitgrid_reply **reply)
{
    if (request_begin(client, "unwatch")) {
        pack_array(&client->output, 1);
        pack_uint(&client->output, watch);
    }
    return request_end(client, FORM_COUNT, reply);
}
