/* One line on standard error. Any thread. Pass users' text through text_quote first. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

enum log_level {
    LEVEL_ERROR,
    LEVEL_WARNING,
    LEVEL_INFO,
    LEVEL_DEBUG,
    LEVEL_COUNT
};

extern const char *const log_level_names[LEVEL_COUNT];

/* Before any thread exists. Lines of later levels are then left out. */
void log_set_level(enum log_level level);

__attribute__((format(printf, 2, 3))) void log_line(enum log_level level, const char *format, ...);

/*
 * Between these two, a thread writes the lines, so that a pipe or terminal that nobody reads blocks
 * no caller. Lines that do not fit its queue are dropped, and a later line says how many. A regular
 * file needs no reader, and is still written directly. Stopping waits a second at the most.
 */
void log_start_thread(void);
void log_stop_thread(void);

#define log_debug(...) log_line(LEVEL_DEBUG, __VA_ARGS__)
#define log_info(...) log_line(LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_line(LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_line(LEVEL_ERROR, __VA_ARGS__)

#endif
