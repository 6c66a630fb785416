/* The options: parsing them, describing them, and turning them into a method's `opts`. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli.h"

/* Splits the arguments into cli->words, with the command first, and cli->options. Then cli_free. */
enum exit_status options_parse(struct cli *cli, int argc, char **argv);

const char *option_name(enum option option);

/* With spaces between them; empty if its value is free. */
const char *option_choices(enum option option);

/* The option that this argument is, if the next must be its value; else OPTION_COUNT. */
enum option option_awaiting(const char *argument);

/* `allowed` and `which` are masks of OPTION_BIT. */
enum exit_status options_check(const struct cli *cli, const char *command, uint64_t allowed);
void options_print_help(uint64_t which);

/* Packs the map of those given options that the server knows. */
enum exit_status options_pack(const struct cli *cli, struct buffer *out);

#endif
