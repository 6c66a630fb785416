#include "params.h"

#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "json_read.h"
#include "options.h"
#include "proto/cursor.h"

#define MOST_INPUT ((size_t)1 << 30)

static bool takes(const struct cli *cli, enum option option)
{
    return cli->command->options & OPTION_BIT(option);
}

static void pack_words(const struct cli *cli, size_t first, struct buffer *out)
{
    for (size_t i = first; i < cli->word_count; i++)
        pack_string(out, cli->words[i]);
}

enum exit_status params_words(const struct cli *cli, struct buffer *out)
{
    pack_array(out, cli->word_count + 1);
    pack_words(cli, 0, out);
    return options_pack(cli, out);
}

enum exit_status params_ids(const struct cli *cli, struct buffer *out)
{
    pack_array(out, 2);
    pack_string(out, cli->words[0]);
    pack_array(out, cli->word_count - 1);
    pack_words(cli, 1, out);
    return EXIT_ANSWERED;
}

static enum exit_status pack_number(struct text word, const char *what, struct buffer *out)
{
    double number;
    if (!parse_number(word, &number))
        return cli_misused("%s must be a number, not %s", what, text_quote(word).text);
    pack_double(out, number);
    return EXIT_ANSWERED;
}

static enum exit_status pack_point(const char *const *words, struct buffer *out)
{
    pack_array(out, 2);
    enum exit_status status = pack_number(text_of(words[0]), "X", out);
    return status ? status : pack_number(text_of(words[1]), "Y", out);
}

static void begin_query(const struct cli *cli, struct buffer *out)
{
    pack_array(out, takes(cli, OPTION_RADIUS) ? 4 : 3);
    pack_string(out, cli->words[0]);
}

static enum exit_status end_query(const struct cli *cli, const char *radius, struct buffer *out)
{
    radius = radius ? radius : cli_option(cli, OPTION_RADIUS);
    if (radius && pack_number(text_of(radius), "RADIUS", out))
        return EXIT_USAGE;
    if (!radius && takes(cli, OPTION_RADIUS))
        pack_nil(out);
    return options_pack(cli, out);
}

enum exit_status params_point(const struct cli *cli, struct buffer *out)
{
    begin_query(cli, out);
    enum exit_status status = pack_point(cli->words + 1, out);
    return status ? status : end_query(cli, cli->word_count > 3 ? cli->words[3] : NULL, out);
}

/* All of standard input, without a byte order mark, and with a NUL after it. */
static enum exit_status read_input(struct buffer *input)
{
    *input = (struct buffer){.limit = MOST_INPUT};
    size_t count = 1;
    while (count > 0 && buffer_reserve(input, BUFSIZ + 1)) {
        count = fread(input->data + input->size, 1, BUFSIZ, stdin);
        input->size += count;
        input->data[input->size] = '\0';
    }
    if (input->failure || ferror(stdin))
        return cli_fail("standard input is %s", input->failure ? "too large" : "unreadable");
    if (memchr(input->data, '\0', input->size))
        return cli_fail("standard input has NUL bytes; if it is UTF-16, save it as UTF-8");
    if (strncmp(input->data, "\xef\xbb\xbf", 3) == 0)
        memset(input->data, ' ', 3);
    return EXIT_ANSWERED;
}

static enum exit_status pack_input_points(char *text, struct buffer *out, size_t *count)
{
    for (size_t number = 1; text; number++) {
        const char *line = strsep(&text, "\n");
        const char *const separators = " \t\r,";
        double xy[2];
        size_t found = 0;
        const char *at = line + strspn(line, separators);
        for (; found < 2 && parse_number((struct text){at, strcspn(at, separators)}, &xy[found]);
             found++) {
            at += strcspn(at, separators);
            at += strspn(at, separators);
        }
        if (*at || found == 1)
            return cli_fail("standard input, line %zu: expected X Y, not %s", number,
                            quote(line).text);
        if (found == 2)
            pack_xy(out, xy[0], xy[1]);
        *count += found / 2;
    }
    return EXIT_ANSWERED;
}

enum exit_status params_points(const struct cli *cli, struct buffer *out)
{
    enum exit_status status = EXIT_ANSWERED;
    size_t count = 0;
    begin_query(cli, out);
    size_t start = pack_array_open(out);
    if (cli->word_count == 1 || (cli->word_count == 2 && strcmp(cli->words[1], "-") == 0)) {
        struct buffer input;
        status = read_input(&input);
        status = status ? status : pack_input_points(input.data, out, &count);
        buffer_free(&input);
    } else if (cli->word_count % 2 == 0) {
        return cli_misused("the last point has an X but no Y");
    } else {
        for (; !status && 1 + 2 * count < cli->word_count; count++)
            status = pack_point(cli->words + 1 + 2 * count, out);
    }
    pack_array_close(out, start, count);
    return status ? status : end_query(cli, NULL, out);
}

/* "-" stands for standard input. */
static enum exit_status pack_json(const char *word, struct buffer *out)
{
    struct json_problem problem;
    if (strcmp(word, "-") != 0)
        return json_read(text_of(word), out, &problem)
                   ? EXIT_ANSWERED
                   : cli_misused("%s is not JSON: %s", quote(word).text, problem.text);
    struct buffer input;
    enum exit_status status = read_input(&input);
    if (!status && !json_read((struct text){input.data, input.size}, out, &problem))
        status = cli_fail("standard input is not JSON: %s", problem.text);
    buffer_free(&input);
    return status;
}

enum exit_status params_bodies(const struct cli *cli, struct buffer *out)
{
    enum exit_status status = EXIT_ANSWERED;
    struct buffer json = {0};
    size_t count = 0;
    pack_array(out, 2);
    pack_string(out, cli->words[0]);
    size_t start = pack_array_open(out);
    for (size_t i = 1; i < cli->word_count && !status; i++) {
        json.size = 0;
        status = pack_json(cli->words[i], &json);
        if (status || json.failure)
            break;
        /* A word is one body, or an array of them. */
        struct cursor content = {json.data, json.data + json.size};
        msgpack_object head;
        bool several = cursor_next(&content, &head) && head.type == MSGPACK_OBJECT_ARRAY;
        const char *first = several ? content.at : json.data;
        buffer_append(out, first, (size_t)(content.end - first));
        count += several ? head.via.array.size : 1;
    }
    pack_array_close(out, start, count);
    status = json.failure ? cli_fail("out of memory") : status;
    buffer_free(&json);
    return status;
}

enum exit_status params_calls(const struct cli *cli, struct buffer *out)
{
    pack_array(out, 1);
    return pack_json(cli->words[0], out);
}

enum exit_status params_generic(const struct cli *cli, struct buffer *out)
{
    enum exit_status status = EXIT_ANSWERED;
    pack_array(out, cli->word_count - 1);
    for (size_t i = 1; i < cli->word_count && !status; i++) {
        const char *word = cli->words[i];
        struct json_problem problem;
        /* A bare word that is not JSON is a string, which spares quoting names twice. */
        if (strcmp(word, "-") == 0 || strspn(word, "[{\"") > 0)
            status = pack_json(word, out);
        else if (!json_read(text_of(word), out, &problem))
            pack_string(out, word);
    }
    return status;
}
