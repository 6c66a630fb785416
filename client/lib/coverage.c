/* The typed calls that make cells and shards. */
#include "request.h"

/* Writes what `voronoi` and `relax` share. The caller then adds `own` more options. */
static bool begin_job(hitgrid *client, const char *method, const char *from, const char *to,
                      const hitgrid_coverage_options *coverage,
                      const hitgrid_query_options *options, size_t own)
{
    if (!request_begin_on(client, method, from, 3))
        return false;
    client->asked_for_job = true;
    request_string(client, to);
    request_options(client, options, 2 + own);
    request_keep(client, coverage->keep);
    pack_string(&client->output, "clip");
    if (coverage->clip)
        request_shape(client, coverage->clip);
    else
        pack_nil(&client->output);
    return true;
}

static void put_unless_zero(hitgrid *client, const char *key, double number)
{
    pack_string(&client->output, key);
    request_number_or_nil(&client->output, number, 0);
}

hitgrid_status hitgrid_voronoi(hitgrid *client, const char *from, const char *to,
                               const hitgrid_coverage_options *coverage,
                               const hitgrid_query_options *options, hitgrid_reply **reply)
{
    const hitgrid_coverage_options given = coverage ? *coverage : (hitgrid_coverage_options){0};
    if (begin_job(client, "voronoi", from, to, &given, options, 1))
        put_unless_zero(client, "range", given.range);
    return request_end(client, FORM_COUNT, reply);
}

hitgrid_status hitgrid_relax(hitgrid *client, const char *from, const char *to,
                             const hitgrid_coverage_options *coverage,
                             const hitgrid_query_options *options, hitgrid_reply **reply)
{
    const hitgrid_coverage_options given = coverage ? *coverage : (hitgrid_coverage_options){0};
    if (begin_job(client, "relax", from, to, &given, options, 3)) {
        pack_string(&client->output, "iterations");
        pack_uint(&client->output, given.iterations > 0 ? given.iterations : 1);
        put_unless_zero(client, "step", given.step);
        put_unless_zero(client, "tolerance", given.tolerance);
    }
    return request_end(client, FORM_RELAXATION, reply);
}

static void put_fracture(hitgrid *client, const hitgrid_fracture_options *options)
{
    struct buffer *out = &client->output;
    pack_map(out, 2U + (options->seed != 0) + (options->impact != NULL) + (options->deadline != 0));
    pack_string(out, options->sites ? "sites" : "count");
    if (options->sites)
        request_points(client, options->sites, options->count);
    else
        pack_uint(out, options->count);
    put_unless_zero(client, "max_vertices", (double)options->max_vertices);
    if (options->seed != 0) {
        pack_string(out, "seed");
        pack_uint(out, options->seed);
    }
    if (options->deadline != 0) {
        pack_string(out, "deadline");
        pack_double(out, options->deadline);
    }
    if (options->impact) {
        pack_string(out, "impact");
        pack_xy(out, options->impact->x, options->impact->y);
    }
}

hitgrid_status hitgrid_fracture(hitgrid *client, const char *set, hitgrid_id id,
                                const hitgrid_fracture_options *options, hitgrid_reply **reply)
{
    if (request_begin_on(client, "fracture", set, 3)) {
        client->asked_for_job = true;
        request_id(client, id);
        request_require(client, options, "the options are NULL");
        if (options)
            put_fracture(client, options);
    }
    return request_end(client, FORM_SHARDS, reply);
}
