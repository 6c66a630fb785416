#include "prompt.h"

#include <editline/readline.h>
#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "complete.h"

#define HISTORY_LINES 1000

/* libedit's callbacks take no context. */
static struct {
    int argc;
    char **argv;
    Tokenizer *tokenizer;
    struct buffer words, choices;
    size_t offered;
} prompt;

/* Into prompt.words, after the program's own. Returns their number; 0 if a quote is left open. */
static int split(const char *line, const char *last)
{
    int count;
    const char **words;
    tok_reset(prompt.tokenizer);
    if (tok_str(prompt.tokenizer, line, &count, &words) != 0)
        return 0;
    prompt.words.size = 0;
    buffer_append(&prompt.words, prompt.argv, (size_t)prompt.argc * sizeof(char *));
    buffer_append(&prompt.words, words, (size_t)count * sizeof(char *));
    buffer_append(&prompt.words, (const char *[]){last, NULL}, 2 * sizeof(char *));
    return prompt.words.failure ? 0 : prompt.argc + count + (last != NULL);
}

static char **split_words(void)
{
    return (char **)(void *)prompt.words.data;
}

static char *next_choice(const char *start, int state)
{
    (void)start, (void)state;
    if (prompt.offered == prompt.choices.size)
        return NULL;
    const char *choice = prompt.choices.data + prompt.offered;
    prompt.offered += strlen(choice) + 1;
    return strdup(choice);
}

static char **complete(const char *word, int start, int end)
{
    char *before = strndup(rl_line_buffer, (size_t)start);
    int count = before ? split(before, word) : 0;
    (void)end;
    prompt.choices.size = prompt.offered = 0;
    if (count > 0)
        complete_words(count, split_words(), &prompt.choices);
    free(before);
    return prompt.choices.size > 0 ? rl_completion_matches(word, next_choice) : NULL;
}

/* In a process of its own, so that an interrupt ends only the command. */
static void run_line(int count, enum exit_status (*run)(int argc, char **argv))
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        _exit((int)run(count, split_words()));
    }
    int status = 0;
    if (child < 0)
        cli_warn("cannot run the command: %s", strerror(errno));
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        putchar('\n');
}

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
    interrupted = number;
}

/* False at the end. */
static bool take_line(const char *history, enum exit_status (*run)(int argc, char **argv))
{
    interrupted = 0;
    char *line = readline("hitgrid> ");
    if (!line || interrupted) {
        putchar('\n');
        free(line);
        return interrupted;
    }
    int count = split(line, NULL);
    const char *first = count > prompt.argc ? split_words()[prompt.argc] : NULL;
    bool goes_on = !first || (strcmp(first, "exit") != 0 && strcmp(first, "quit") != 0);
    /* A line with `auth` in it may hold a token. */
    if (goes_on && text_trim(text_of(line)).size > 0 && !strstr(line, "auth")) {
        add_history(line);
        if (*history)
            write_history(history);
    }
    if (count == 0)
        cli_warn("a quote is not closed");
    else if (first && goes_on)
        run_line(count, run);
    free(line);
    return goes_on;
}

enum exit_status prompt_run(int argc, char **argv, enum exit_status (*run)(int argc, char **argv))
{
    char history[4096] = "";
    if (getenv("HOME"))
        snprintf(history, sizeof history, "%s/.hitgrid_history", getenv("HOME"));
    setlocale(LC_CTYPE, "");
    prompt.argc = argc;
    prompt.argv = argv;
    prompt.tokenizer = tok_init(NULL);
    if (!prompt.tokenizer)
        return cli_fail("out of memory");
    rl_readline_name = "hitgrid";
    rl_attempted_completion_function = complete;
    using_history();
    stifle_history(HISTORY_LINES);
    if (*history)
        read_history(history);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt}, NULL);
    puts("Type a command, help or exit. Tab completes.");
    while (take_line(history, run))
        continue;
    tok_end(prompt.tokenizer);
    buffer_free(&prompt.words);
    buffer_free(&prompt.choices);
    return EXIT_ANSWERED;
}
