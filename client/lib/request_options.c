/* The options that several methods share. */
#include <math.h>

#include "request.h"

void request_number_or_nil(struct buffer *out, double number, double unlimited)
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
        request_number_or_nil(out, condition->min, -INFINITY);
        pack_string(out, "max");
        request_number_or_nil(out, condition->max, INFINITY);
    }
}

void request_options(hitgrid *client, const hitgrid_query_options *options, size_t own)
{
    static const hitgrid_query_options none;
    struct buffer *out = &client->output;
    options = options ? options : &none;
    size_t count = own + (options->mask != 0) + (options->exclude_count > 0) +
                   (options->where_count > 0) + (options->limit > 0) + options->props +
                   (options->deadline != 0);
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
    if (options->deadline != 0) {
        pack_string(out, "deadline");
        pack_double(out, options->deadline);
    }
    if (options->props) {
        pack_string(out, "props");
        pack_bool(out, true);
    }
}

void request_keep(hitgrid *client, hitgrid_keep keep)
{
    pack_string(&client->output, "keep");
    if (keep == HITGRID_KEEP_DEFAULT)
        pack_nil(&client->output);
    else if (request_require(client, (unsigned)keep <= HITGRID_KEEP_CONNECTION, "unknown keep"))
        pack_string(&client->output, keep_name(keep));
}
