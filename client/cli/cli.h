/* The parsed command line, the connection, and how failures are reported. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <hitgrid.h>

#include "proto/cursor.h"
#include "proto/pack.h"

enum exit_status {
    EXIT_ANSWERED,
    EXIT_FAILED,
    EXIT_USAGE
};

enum option {
    OPTION_SERVER,
    OPTION_TOKEN_FILE,
    OPTION_JSON,
    OPTION_TIMEOUT,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_ID,
    OPTION_SPACE,
    OPTION_KEEP,
    OPTION_CELL_SIZE,
    OPTION_EXIST_OK,
    OPTION_CURSOR,
    OPTION_RADIUS,
    OPTION_LIMIT,
    OPTION_MASK,
    OPTION_EXCLUDE,
    OPTION_WHERE,
    OPTION_PROPS,
    OPTION_COVER,
    OPTION_COVER_MASK,
    OPTION_CIRCLE,
    OPTION_RANGE,
    OPTION_MARGIN,
    OPTION_CLIP,
    OPTION_ITERATIONS,
    OPTION_STEP,
    OPTION_TOLERANCE,
    OPTION_SITE_COUNT,
    OPTION_SITES,
    OPTION_SEED,
    OPTION_IMPACT,
    OPTION_MAX_VERTICES,
    OPTION_COUNT
};

#define OPTION_BIT(option) (UINT64_C(1) << (option))
#define COMMON_OPTIONS (OPTION_BIT(OPTION_ID) - 1)

struct given_option {
    enum option option;
    const char *value; /* Empty for a switch. */
};

struct cli {
    const struct command *command;
    const char **words; /* The arguments after the command that are not options. */
    size_t word_count;
    struct given_option *options;
    size_t option_count;
    hitgrid *client;
    bool has_token;
    char grant[16]; /* What it allows. */
};

/* The last value given, or NULL. */
const char *cli_option(const struct cli *cli, enum option option);

/* A line on standard error. Returns `status`. */
__attribute__((format(printf, 2, 3))) enum exit_status cli_say(enum exit_status status,
                                                               const char *format, ...);
#define cli_fail(...) cli_say(EXIT_FAILED, __VA_ARGS__)
#define cli_misused(...) cli_say(EXIT_USAGE, __VA_ARGS__)
#define cli_warn(...) (void)cli_say(EXIT_ANSWERED, __VA_ARGS__)

/* Also sends the token, if there is one. */
enum exit_status cli_connect(struct cli *cli);
enum exit_status cli_authenticate(struct cli *cli, const char *token);

/* Says why a call of the library failed, if it did. */
enum exit_status cli_check(const struct cli *cli, hitgrid_status status);

/* hitgrid_call, with the parameters in a buffer. */
hitgrid_status cli_call(const struct cli *cli, const char *method, const struct buffer *params,
                        hitgrid_reply **reply);

/* A reply's result, to be printed. */
static inline struct cursor result_of(const hitgrid_reply *reply)
{
    hitgrid_bytes result = hitgrid_reply_bytes(reply);
    return (struct cursor){result.data, (const char *)result.data + result.size};
}

/* All of the text must be the number. */
bool parse_number(struct text text, double *number);

static inline struct quoted quote(const char *string)
{
    return text_quote(text_of(string));
}

#endif
