#include "write/question.h"

#include <inttypes.h>
#include <math.h>

enum method {
    CONTAINS,
    CLOSEST,
    WITHIN,
    BLAST,
    RAYCAST,
    METHOD_COUNT
};

static const struct question_kind {
    const char *name;
    size_t least, most; /* Numbers. */
} kinds[METHOD_COUNT] = {
    {"contains", 2, 2}, {"closest", 2, 3}, {"within", 3, 3}, {"blast", 3, 3}, {"raycast", 4, 4}};

enum exit_status question_parse(struct question *question, const char *spelling)
{
    const char *at = spelling + strspn(spelling, " ");
    struct text word = {at, strcspn(at, " ,")};
    double numbers[4] = {0, 0, INFINITY, 0};
    size_t count = 0;
    for (size_t i = 0; i < METHOD_COUNT; i++)
        question->kind = text_is(word, kinds[i].name) ? &kinds[i] : question->kind;
    for (at += word.size; question->kind && *(at += strspn(at, " ,")); at += word.size) {
        word = (struct text){at, strcspn(at, " ,")};
        if (count == question->kind->most || !parse_number(word, &numbers[count]) ||
            !isfinite(numbers[count++]))
            question->kind = NULL;
    }
    if (!question->kind || count < question->kind->least)
        return cli_misused(
            "--query takes 'contains X Y', 'closest X Y [RADIUS]', 'within X Y RADIUS', "
            "'blast X Y RADIUS' or 'raycast X0 Y0 X1 Y1', not %s",
            quote(spelling).text);
    bool is_ray = question->kind == &kinds[RAYCAST];
    question->from = hitgrid_xy(numbers[0], numbers[1]);
    question->to = is_ray ? hitgrid_xy(numbers[2], numbers[3]) : question->from;
    question->radius = is_ray ? INFINITY : numbers[2];
    return EXIT_ANSWERED;
}

enum exit_status question_ask(struct question *question, const struct cli *cli, const char *set)
{
    hitgrid *client = cli->client;
    hitgrid_reply **answer = &question->answer;
    switch (question->kind - kinds) {
    case CONTAINS:
        return cli_check(cli, hitgrid_contains(client, set, question->from, NULL, answer));
    case CLOSEST:
        return cli_check(
            cli, hitgrid_closest(client, set, question->from, question->radius, NULL, answer));
    case WITHIN:
        return cli_check(
            cli, hitgrid_within(client, set, question->from, question->radius, NULL, answer));
    case BLAST:
        return cli_check(
            cli, hitgrid_blast(client, set, question->from, question->radius, NULL, NULL, answer));
    default:
        return cli_check(cli,
                         hitgrid_raycast(client, set, question->from, question->to, NULL, answer));
    }
}

static bool is_reached(const struct question *question, const hitgrid_hit *hit)
{
    return question->kind != &kinds[BLAST] || hit->exposure > 0;
}

bool question_hits(const struct question *question, struct text id)
{
    double number = NAN;
    const hitgrid_hit *hit;
    parse_number(id, &number);
    for (size_t i = 0; (hit = hitgrid_reply_hit(question->answer, 0, i)); i++) {
        char digits[24] = "";
        if (!hit->id.text && (double)hit->id.number == number)
            snprintf(digits, sizeof digits, "%" PRIu64, hit->id.number);
        if (text_equal(id, hit->id.text ? (struct text){hit->id.text, hit->id.length}
                                        : text_of(digits)))
            return is_reached(question, hit);
    }
    return false;
}

void question_draw(const struct question *question, struct canvas *canvas)
{
    if (!question->kind)
        return;
    if (isfinite(question->radius))
        svg_circle(canvas, question->from, question->radius, "answer");
    if (question->kind == &kinds[RAYCAST])
        svg_line(canvas, question->from, question->to, "bound");
    const hitgrid_hit *hit;
    for (size_t i = 0;
         question->kind != &kinds[CONTAINS] && (hit = hitgrid_reply_hit(question->answer, 0, i));
         i++)
        svg_line(canvas, question->from, hit->point,
                 is_reached(question, hit) ? "answer" : "bound");
    svg_dot(canvas, question->from, "query");
}
