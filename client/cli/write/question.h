/* render --query: a question about a point or a ray, and its answer. */
#ifndef WRITE_QUESTION_H
#define WRITE_QUESTION_H

#include "write/svg.h"

/* All zero is no question. */
struct question {
    const struct question_kind *kind;
    hitgrid_point from, to; /* One point twice, but for a ray. */
    double radius;          /* Infinite if none was given. */
    hitgrid_reply *answer;
};

/* Such as "closest 3 4 50". Says why if it fails. */
enum exit_status question_parse(struct question *question, const char *spelling);
enum exit_status question_ask(struct question *question, const struct cli *cli, const char *set);

/* `id` is spelt as text. */
bool question_hits(const struct question *question, struct text id);

void question_draw(const struct question *question, struct canvas *canvas);

#endif
