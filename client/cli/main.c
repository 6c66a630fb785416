/* hitgrid: the command line client. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "options.h"

static enum exit_status run(struct cli *cli)
{
    bool help = cli_option(cli, OPTION_HELP);
    if (cli_option(cli, OPTION_VERSION)) {
        printf("hitgrid %s\n", hitgrid_version());
        return EXIT_ANSWERED;
    }
    if (cli->word_count > 0 && strcmp(cli->words[0], "help") == 0) {
        help = true;
        cli->words++;
        cli->word_count--;
    }
    if (cli->word_count > 0) {
        cli->command = command_named(cli->words[0]);
        if (!cli->command)
            return cli_misused("unknown command %s", quote(cli->words[0]).text);
        cli->words++;
        cli->word_count--;
    }
    if (help) {
        command_print_help(cli->command);
        return EXIT_ANSWERED;
    }
    return cli->command ? command_run(cli) : cli_misused("no command was given");
}

int main(int argc, char **argv)
{
    /* The place of the program's name is spare, for a command that adds an option of its own. */
    const char **words = calloc((size_t)argc + 1, sizeof(char *));
    struct cli cli = {.words = words, .options = calloc((size_t)argc + 1, sizeof *cli.options)};
    enum exit_status status =
        words && cli.options ? options_parse(&cli, argc, argv) : cli_fail("out of memory");
    if (!status)
        status = run(&cli);
    if (status == EXIT_USAGE)
        fprintf(stderr, "Try 'hitgrid %s%s--help'.\n", cli.command ? cli.command->name : "",
                cli.command ? " " : "");
    if (fflush(stdout) != 0 || ferror(stdout))
        status = cli_fail("cannot write the output: %s", strerror(errno));
    hitgrid_free(cli.client);
    free(cli.options);
    free(words);
    return (int)status;
}
