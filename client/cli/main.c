/* hitgrid: the command line client. */
#include <errno.h>
#include <unistd.h>

#include "commands.h"
#include "complete.h"
#include "options.h"
#include "prompt.h"

static enum exit_status run_line(int argc, char **argv);

static enum exit_status run(struct cli *cli, int argc, char **argv)
{
    static bool in_prompt;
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
    if (cli->command)
        return command_run(cli);
    if (in_prompt || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return cli_misused("no command was given");
    in_prompt = true;
    return options_check(cli, "the prompt", COMMON_OPTIONS) ? EXIT_USAGE
                                                            : prompt_run(argc, argv, run_line);
}

static enum exit_status run_line(int argc, char **argv)
{
    struct cli cli;
    enum exit_status status = options_parse(&cli, argc, argv);
    if (!status)
        status = run(&cli, argc, argv);
    cli_progress_end();
    if (status == EXIT_USAGE)
        fprintf(stderr, "Try 'hitgrid %s%s--help'.\n", cli.command ? cli.command->name : "",
                cli.command ? " " : "");
    if (fflush(stdout) != 0 || (ferror(stdout) && !status))
        status = cli_fail("cannot write the output: %s", strerror(errno));
    cli_free(&cli);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], "--complete") != 0)
        return (int)run_line(argc, argv);
    struct buffer choices = {0};
    complete_words(argc - 1, argv + 1, &choices);
    for (size_t at = 0; at < choices.size; at += strlen(choices.data + at) + 1)
        puts(choices.data + at);
    buffer_free(&choices);
    return EXIT_ANSWERED;
}
