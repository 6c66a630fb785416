/* Standard error: messages, and progress on a terminal. */
#ifndef CLI_MESSAGES_H
#define CLI_MESSAGES_H

#include <stdbool.h>
#include <stddef.h>

enum exit_status {
    EXIT_ANSWERED,
    EXIT_FAILED,
    EXIT_USAGE
};

__attribute__((format(printf, 1, 2))) void cli_warn(const char *format, ...);

#define cli_say(status, ...) (cli_warn(__VA_ARGS__), (enum exit_status)(status))
#define cli_fail(...) cli_say(EXIT_FAILED, __VA_ARGS__)
#define cli_misused(...) cli_say(EXIT_USAGE, __VA_ARGS__)

void cli_set_quiet(bool quiet);

/*
 * Shows progress on a terminal. It limits its own rate, so call it as often as you like. `share` is
 * from 0 to 1, or negative if it is not known.
 */
void cli_progress(const char *what, size_t count, double share);
void cli_progress_end(void);

double seconds_now(void);

#endif
