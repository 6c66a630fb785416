#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

const char *const log_level_names[LEVEL_COUNT] = {"error", "warning", "info", "debug"};

static enum log_level last_shown = LEVEL_INFO;

void log_set_level(enum log_level level)
{
    last_shown = level;
}

void log_line(enum log_level level, const char *format, ...)
{
    if (level > last_shown)
        return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "hitgridd: %s: %s\n", log_level_names[level], message);
}
