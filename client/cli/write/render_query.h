/* render --query: a question about a point or a ray, and its answer. */
#ifndef WRITE_RENDER_QUERY_H
#define WRITE_RENDER_QUERY_H

#include "write/svg.h"

/* All zero is no question. */
struct render_query {
    const struct render_query_kind *kind;
    hitgrid_point from, to; /* One point twice, but for a ray. */
    double radius;          /* Infinite if none was given. */
    hitgrid_reply *answer;
};

/* Such as "closest 3 4 50". Says why if it fails. */
enum exit_status render_query_parse(struct render_query *query, const char *spelling);
enum exit_status render_query_ask(struct render_query *query, const struct cli *cli,
                                  const char *set);

/* `id` is spelt as text. */
bool render_query_hits(const struct render_query *query, struct text id);

void render_query_draw(const struct render_query *query, struct canvas *canvas);

#endif
