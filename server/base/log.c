#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

void log_line(const char *level, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "hitgridd: %s: %s\n", level, message);
}
