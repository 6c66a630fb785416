/* render: which sets and marks go into the picture. */
#include <math.h>

#include "clip.h"
#include "pages.h"
#include "print.h"
#include "read/feature.h"
#include "write/commands.h"
#include "write/output.h"
#include "write/render_query.h"

#define ROUND_CORNERS 64
#define FEW_BODIES 60 /* Up to here, each has its label. */
#define MOST_ROUNDS 500
#define FRAME_SECONDS 0.2
#define LAST_FRAME_SECONDS 2.0

struct renderer {
    struct cli *cli;
    struct output output;
    struct canvas canvas;
    struct render_query query;
    double width, rounds;
    bool has_bounds, has_space;
    uint64_t bodies;
    const char *set; /* Being drawn. */
    bool is_over, is_asked, with_dots, has_label;
    char sites[64], cells[64]; /* The spare sets of --relax. */
    struct buffer id, label, clip, params;
};

static void format_value(struct buffer *out, struct text value)
{
    struct text string = encoded_string(value);
    out->size = 0;
    if (encoded_head(value).type == MSGPACK_OBJECT_STR)
        buffer_append(out, string.bytes, string.size);
    else if (value.size > 0)
        json_write(out, &(struct cursor){value.bytes, value.bytes + value.size});
}

static enum exit_status draw_page(void *context, struct text page)
{
    struct renderer *renderer = context;
    const char *property = cli_option(renderer->cli, OPTION_LABEL);
    for (struct items bodies = encoded_elements(page); bodies.left > 0;) {
        struct text body = items_next(&bodies);
        struct text label = property ? encoded_member(encoded_member(body, "props"), property)
                                     : encoded_member(body, "id");
        renderer->has_label |= label.size > 0;
        format_value(&renderer->id, encoded_member(body, "id"));
        format_value(&renderer->label,
                     cli_option(renderer->cli, OPTION_NO_LABELS) ? (struct text){0} : label);
        bool hit =
            renderer->is_asked && render_query_hits(&renderer->query, text_in(&renderer->id));
        svg_body(&renderer->canvas, encoded_member(body, "shape"), text_in(&renderer->id),
                 text_in(&renderer->label),
                 hit                 ? " hit"
                 : renderer->is_over ? " over"
                                     : "");
    }
    return output_drain(&renderer->output);
}

static enum exit_status mark_some(struct renderer *renderer, struct items *bodies, size_t most)
{
    hitgrid *client = renderer->cli->client;
    bool circles = !renderer->with_dots && cli_option(renderer->cli, OPTION_CIRCLES);
    hitgrid_reply *reply = NULL;
    hitgrid_batch_begin(client);
    for (; most > 0 && bodies->left > 0; most--) {
        msgpack_object head = encoded_head(encoded_member(items_next(bodies), "id"));
        struct text text = {0};
        hitgrid_id id = value_text(&head, &text) ? (hitgrid_id){text.bytes, text.size, 0}
                                                 : hitgrid_id_number(head.via.u64);
        (circles ? hitgrid_measure : hitgrid_centroid)(client, renderer->set, id, NULL);
    }
    enum exit_status status = cli_check(renderer->cli, hitgrid_batch_end(client, &reply));
    for (size_t i = 0; i < hitgrid_reply_count(reply); i++) {
        const hitgrid_measures *measures = hitgrid_reply_measures(hitgrid_reply_item(reply, i));
        const hitgrid_point *centroid =
            measures ? &measures->centroid : hitgrid_reply_point(hitgrid_reply_item(reply, i));
        if (measures)
            svg_circle(&renderer->canvas, *centroid, measures->max_radius, "bound");
        if (centroid && (renderer->with_dots || cli_option(renderer->cli, OPTION_CENTROIDS)))
            svg_dot(&renderer->canvas, *centroid, renderer->with_dots ? "site" : "centroid");
    }
    hitgrid_reply_free(reply);
    return status;
}

static enum exit_status mark_page(void *context, struct text page)
{
    struct renderer *renderer = context;
    enum exit_status status = EXIT_ANSWERED;
    for (struct items bodies = encoded_elements(page); bodies.left > 0 && !status;)
        status = mark_some(renderer, &bodies, 250);
    return status ? status : output_drain(&renderer->output);
}

static enum exit_status draw_sites(struct renderer *renderer, const char *set)
{
    renderer->set = set;
    renderer->with_dots = true;
    return pages_scan(renderer->cli, set, 0, mark_page, renderer);
}

static enum exit_status draw_set(struct renderer *renderer, const char *set, size_t place)
{
    const struct cli *cli = renderer->cli;
    renderer->set = set;
    renderer->with_dots = false;
    renderer->is_over = place > 0;
    renderer->is_asked = place == 0;
    enum exit_status status = pages_scan(cli, set, ROUND_CORNERS, draw_page, renderer);
    bool marked = cli_option(cli, OPTION_CENTROIDS) || cli_option(cli, OPTION_CIRCLES);
    return status || !marked ? status : pages_scan(cli, set, 0, mark_page, renderer);
}

/* On the Earth, min.x may be east of max.x. Views that grow past a whole turn become the globe. */
static void take_in(struct renderer *renderer, hitgrid_point min, hitgrid_point max)
{
    struct canvas *canvas = &renderer->canvas;
    max.x += max.x < min.x ? 360 : 0;
    double lap = canvas->on_earth && renderer->has_bounds
                     ? 360 * round((canvas->min.x + canvas->max.x - min.x - max.x) / 720)
                     : 0;
    canvas->min = renderer->has_bounds
                      ? hitgrid_xy(fmin(canvas->min.x, min.x + lap), fmin(canvas->min.y, min.y))
                      : min;
    canvas->max = renderer->has_bounds
                      ? hitgrid_xy(fmax(canvas->max.x, max.x + lap), fmax(canvas->max.y, max.y))
                      : max;
    renderer->has_bounds = true;
    if (canvas->on_earth && canvas->max.x - canvas->min.x > 300) {
        canvas->min.x = -180;
        canvas->max.x = 180;
    } else if (canvas->on_earth && canvas->min.x < -180) {
        canvas->min.x += 360;
        canvas->max.x += 360;
    }
}

static enum exit_status take_in_set(struct renderer *renderer, const char *set,
                                    hitgrid_set_info *info)
{
    if (cli_info(renderer->cli, set, info))
        return EXIT_FAILED;
    bool on_earth = info->space == HITGRID_EARTH;
    if (renderer->has_space && on_earth != renderer->canvas.on_earth)
        return cli_fail("%s is %s, and cannot be drawn with sets of the other space",
                        quote(set).text, space_name(info->space));
    renderer->has_space = true;
    renderer->canvas.on_earth = on_earth;
    renderer->bodies += info->count;
    if (info->count > 0)
        take_in(renderer, info->min, info->max);
    return EXIT_ANSWERED;
}

/* `voronoi`, or one round of `relax`, into a spare set. */
static enum exit_status run_job(struct renderer *renderer, const char *method, const char *from,
                                const char *to)
{
    struct buffer *params = &renderer->params;
    params->size = 0;
    pack_array(params, 3);
    pack_string(params, from);
    pack_string(params, to);
    pack_map(params, renderer->clip.size > 0 ? 2 : 1);
    pack_string(params, "keep");
    pack_string(params, "connection");
    if (renderer->clip.size > 0)
        pack_string(params, "clip");
    buffer_append(params, renderer->clip.data, renderer->clip.size);
    return cli_check(renderer->cli, cli_call(renderer->cli, method, params, NULL));
}

/* Without --clip, fix the clip at the first cells' bounds, or it would grow as the sites spread. */
static enum exit_status begin_relaxing(struct renderer *renderer)
{
    const char *clip = cli_option(renderer->cli, OPTION_CLIP);
    hitgrid_set_info info;
    spare_name(renderer->sites, sizeof renderer->sites, "sites");
    spare_name(renderer->cells, sizeof renderer->cells, "cells");
    if ((clip && clip_pack(renderer->cli, clip, &renderer->clip)) ||
        run_job(renderer, "voronoi", renderer->cli->words[0], renderer->cells) ||
        take_in_set(renderer, renderer->cells, &info))
        return EXIT_FAILED;
    if (!clip) {
        pack_shape_head(&renderer->clip, HITGRID_BOX);
        pack_array(&renderer->clip, 2);
        pack_xy(&renderer->clip, info.min.x, info.min.y);
        pack_xy(&renderer->clip, info.max.x, info.max.y);
    }
    return EXIT_ANSWERED;
}

/* A viewer that does not animate shows the last frame. */
static enum exit_status draw_frames(struct renderer *renderer)
{
    struct buffer *out = &renderer->output.text;
    size_t last = (size_t)renderer->rounds;
    double seconds = FRAME_SECONDS * renderer->rounds + LAST_FRAME_SECONDS;
    const char *sites = renderer->cli->words[0];
    for (size_t frame = 0; frame <= last; frame++) {
        if (frame > 0 && (run_job(renderer, "relax", sites, renderer->sites) ||
                          run_job(renderer, "voronoi", renderer->sites, renderer->cells)))
            return EXIT_FAILED;
        sites = frame > 0 ? renderer->sites : sites;
        buffer_printf(out,
                      "<g class=\"frame\" visibility=\"%s\"><animate attributeName=\"visibility\" "
                      "calcMode=\"discrete\" "
                      "values=\"hidden;visible;hidden\" keyTimes=\"0;%.5f;%.5f\" dur=\"%.1fs\" "
                      "repeatCount=\"indefinite\"/>\n",
                      frame == last ? "visible" : "hidden", FRAME_SECONDS * (double)frame / seconds,
                      frame == last ? 1 : FRAME_SECONDS * (double)(frame + 1) / seconds, seconds);
        if (draw_set(renderer, renderer->cells, 0) || draw_sites(renderer, sites))
            return EXIT_FAILED;
        svg_labels(&renderer->canvas);
        buffer_printf(out, "</g>\n");
        cli_progress("drew frame", frame, (double)frame / renderer->rounds);
    }
    return EXIT_ANSWERED;
}

static enum exit_status frame_view(struct renderer *renderer)
{
    const struct cli *cli = renderer->cli;
    const char *sites = cli_option(cli, OPTION_SITES);
    struct render_query *query = &renderer->query;
    hitgrid_set_info info;
    for (size_t i = 0; i < cli->word_count; i++) {
        if (i == 0 && renderer->rounds > 0 ? begin_relaxing(renderer)
                                           : take_in_set(renderer, cli->words[i], &info))
            return EXIT_FAILED;
    }
    renderer->canvas.thins_labels = renderer->bodies > FEW_BODIES;
    if ((sites && take_in_set(renderer, sites, &info)) ||
        (query->kind && render_query_ask(query, cli, cli->words[0])))
        return EXIT_FAILED;
    if (query->kind) {
        take_in(renderer, query->from, query->from);
        take_in(renderer, query->to, query->to);
    }
    return EXIT_ANSWERED;
}

static enum exit_status draw_all(struct renderer *renderer)
{
    const struct cli *cli = renderer->cli;
    const char *sites = cli_option(cli, OPTION_SITES);
    enum exit_status status = EXIT_ANSWERED;
    svg_begin(&renderer->canvas, renderer->width, cli_option(cli, OPTION_CIRCLES) ? 0.12 : 0.03);
    for (size_t i = 0; i < cli->word_count && !status; i++)
        status = i == 0 && renderer->rounds > 0 ? draw_frames(renderer)
                                                : draw_set(renderer, cli->words[i], i);
    status = status || !sites ? status : draw_sites(renderer, sites);
    render_query_draw(&renderer->query, &renderer->canvas);
    svg_end(&renderer->canvas);
    return status;
}

static enum exit_status read_whole(const struct cli *cli, enum option option, const char *name,
                                   double least, double most, double *number)
{
    const char *text = cli_option(cli, option);
    return !text || (number_parse(text_of(text), number) && *number >= least && *number <= most &&
                     *number == floor(*number))
               ? EXIT_ANSWERED
               : cli_misused("--%s takes a whole number from %.0f to %.0f, not %s", name, least,
                             most, quote(text).text);
}

enum exit_status render_run(struct cli *cli)
{
    const char *style = cli_option(cli, OPTION_STYLE);
    const char *query = cli_option(cli, OPTION_QUERY);
    struct renderer renderer = {cli, .width = 1200};
    renderer.canvas.out = &renderer.output.text;
    renderer.canvas.flip_y = cli_option(cli, OPTION_FLIP_Y);
    renderer.canvas.rounded = style && strcmp(style, "cells") == 0;
    if (read_whole(cli, OPTION_SIZE, "size", 16, 100000, &renderer.width) ||
        read_whole(cli, OPTION_RELAX, "relax", 1, MOST_ROUNDS, &renderer.rounds) ||
        (query && render_query_parse(&renderer.query, query)))
        return EXIT_USAGE;
    if (renderer.rounds > 0 ? query != NULL : cli_option(cli, OPTION_CLIP) != NULL)
        return cli_misused("--clip goes with --relax, and --query without it");
    enum exit_status status = cli_connect(cli);
    status = status ? status : frame_view(&renderer);
    status = status ? status : output_open(&renderer.output, cli);
    status = output_close(&renderer.output, status ? status : draw_all(&renderer));
    if (!status && cli_option(cli, OPTION_LABEL) && !renderer.has_label)
        cli_warn("no body has the property %s", quote(cli_option(cli, OPTION_LABEL)).text);
    if (*renderer.cells) {
        hitgrid_drop(cli->client, renderer.sites, NULL);
        hitgrid_drop(cli->client, renderer.cells, NULL);
    }
    hitgrid_reply_free(renderer.query.answer);
    svg_free(&renderer.canvas);
    buffers_free(
        (struct buffer *[]){&renderer.id, &renderer.label, &renderer.clip, &renderer.params, NULL});
    return status;
}
