#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "proto/text.h"
#include "proto/version.h"

#define MOST_THREADS 256
#define MOST_DEFAULT_THREADS 8

enum flag {
    FLAG_LISTEN,
    FLAG_THREADS,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_FIRST_LIMIT,
    FLAG_COUNT = FLAG_FIRST_LIMIT + LIMIT_COUNT
};

struct flag_entry {
    char name[32];
    const char *argument;
    char help[96];
};

static void list_flags(struct flag_entry *flags)
{
    flags[FLAG_LISTEN] = (struct flag_entry){
        "listen", "ADDRESS", "HOST:PORT or a socket's path; may be repeated (" DEFAULT_ADDRESS ")"};
    flags[FLAG_THREADS] = (struct flag_entry){"threads", "N", "workers (one a core, up to 8)"};
    flags[FLAG_HELP] = (struct flag_entry){"help", NULL, "print this"};
    flags[FLAG_VERSION] = (struct flag_entry){"version", NULL, "print the version"};
    for (size_t i = 0; i < LIMIT_COUNT; i++) {
        struct flag_entry *flag = &flags[FLAG_FIRST_LIMIT + i];
        snprintf(flag->name, sizeof flag->name, "max-%s", limit_table[i].name);
        for (char *at = flag->name; (at = strchr(at, '_'));)
            *at = '-';
        flag->argument = "N";
        snprintf(flag->help, sizeof flag->help, "most %s (%zu)", limit_table[i].help,
                 limit_table[i].standard);
    }
}

static void print_help(const struct flag_entry *flags)
{
    puts("Usage: hitgridd [OPTION]...\n"
         "Keeps sets of shapes in memory and answers spatial queries over msgpack-RPC.\n");
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        int width = printf("  --%s %s", flags[i].name, flags[i].argument ? flags[i].argument : "");
        printf("%*s%s\n", 27 - width, "", flags[i].help);
    }
    puts("\nExamples:\n"
         "  hitgridd\n"
         "  hitgridd --listen 127.0.0.1:0              pick a free port, and print it\n"
         "  hitgridd --listen '[::1]:7420' --listen /tmp/hitgrid.sock");
}

static bool read_count(const char *flag, const char *text, size_t least, size_t most, size_t *count)
{
    char *end;
    errno = 0;
    unsigned long long number = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || errno || number < least || number > most) {
        log_error("--%s must be a number from %zu to %zu, not %s", flag, least, most,
                  text_quote(text_of(text)).text);
        return false;
    }
    *count = (size_t)number;
    return true;
}

static bool take_value(struct options *options, int flag, const char *name, const char *value)
{
    if (flag == FLAG_LISTEN) {
        if (options->listen_count == MAX_LISTEN) {
            log_error("--listen may be given at most %d times", MAX_LISTEN);
            return false;
        }
        options->listen[options->listen_count++] = value;
        return true;
    }
    if (flag == FLAG_THREADS) {
        size_t threads = 1;
        bool read = read_count(name, value, 1, MOST_THREADS, &threads);
        options->threads = (unsigned)threads;
        return read;
    }
    int limit = flag - FLAG_FIRST_LIMIT;
    return read_count(name, value, limit_table[limit].least, limit_table[limit].most,
                      &options->limits.of[limit]);
}

static unsigned default_threads(void)
{
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return cores < MOST_DEFAULT_THREADS ? (unsigned)cores : MOST_DEFAULT_THREADS;
}

enum options_result options_parse(struct options *options, int argc, char **argv)
{
    struct flag_entry flags[FLAG_COUNT];
    struct option known[FLAG_COUNT + 1] = {0};
    list_flags(flags);
    for (int i = 0; i < FLAG_COUNT; i++)
        known[i] = (struct option){flags[i].name, flags[i].argument != NULL, NULL, i};
    *options = (struct options){.threads = default_threads(), .limits = limits_default()};

    for (int flag; (flag = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (flag == FLAG_HELP || flag == 'h') {
            print_help(flags);
            return OPTIONS_ANSWERED;
        }
        if (flag == FLAG_VERSION) {
            puts("hitgridd " PRODUCT_VERSION);
            return OPTIONS_ANSWERED;
        }
        if (flag >= FLAG_COUNT || !take_value(options, flag, flags[flag].name, optarg))
            return OPTIONS_WRONG;
    }
    if (optind < argc) {
        log_error("unexpected argument %s", text_quote(text_of(argv[optind])).text);
        return OPTIONS_WRONG;
    }
    if (options->listen_count == 0)
        options->listen[options->listen_count++] = DEFAULT_ADDRESS;
    return OPTIONS_RUN;
}
