/* The typed calls that take filters. */
#include <math.h>

#include "request.h"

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
    if (question->form & FORM_MANY)
        request_points(client, points, question->count);
    else
        pack_xy(&client->output, points->x, points->y);
}

/* Writes the request as far as its options, which the caller adds. */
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
        request_number_or_nil(&client->output, *question->radius, INFINITY);
    return true;
}

static hitgrid_status ask(hitgrid *client, struct question question, hitgrid_reply **reply)
{
    if (put_question(client, &question))
        request_options(client, question.options, 0);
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
        request_options(client, options, 0);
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
        request_options(client, options, 0);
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
        request_options(client, options, cover ? 2 : 0);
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
        request_options(client, options, 1);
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
        request_options(client, options, 2);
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
