#include "messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define PROGRESS_SECONDS 0.1

static bool is_quiet, shows_progress;

void cli_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

void cli_warn(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cli_progress_end();
    if (!is_quiet)
        fprintf(stderr, "hitgrid: %s\n", message);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void cli_progress(const char *what, size_t count, double share)
{
    static int on_terminal = -1;
    static double next;
    if (on_terminal < 0)
        on_terminal = isatty(STDERR_FILENO);
    if (!on_terminal || seconds_now() < next)
        return;
    next = seconds_now() + PROGRESS_SECONDS;
    shows_progress = true;
    fprintf(stderr, share < 0 ? "\r\033[K%s %zu" : "\r\033[K%s %zu (%.0f%%)", what, count,
            100 * share);
}

void cli_progress_end(void)
{
    if (shows_progress)
        fputs("\r\033[K", stderr);
    shows_progress = false;
}
