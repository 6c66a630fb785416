#include "base/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define QUEUE_BYTES (256 << 10)

const char *const log_level_names[LEVEL_COUNT] = {"error", "warning", "info", "debug"};

static enum log_level last_shown = LEVEL_INFO;

void log_set_level(enum log_level level)
{
    last_shown = level;
}

static struct {
    pthread_mutex_t lock;
    pthread_cond_t filled;
    pthread_t thread;
    bool open;
    char bytes[QUEUE_BYTES];
    size_t size, dropped;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER, .filled = PTHREAD_COND_INITIALIZER};

/* Not through stdio, whose lock a stuck write would keep from the exit. */
static void write_out(const char *bytes, size_t size)
{
    for (ssize_t count; size > 0 && (count = write(STDERR_FILENO, bytes, size)) > 0; bytes += count)
        size -= (size_t)count;
}

static void *drain(void *unused)
{
    static char taken[QUEUE_BYTES + 128];
    pthread_mutex_lock(&queue.lock);
    while (queue.open || queue.size > 0) {
        if (queue.size == 0) {
            pthread_cond_wait(&queue.filled, &queue.lock);
            continue;
        }
        size_t size = queue.size;
        memcpy(taken, queue.bytes, size);
        if (queue.dropped > 0)
            size += (size_t)snprintf(
                taken + size, sizeof taken - size,
                "hitgridd: warning: %zu lines were dropped, as the log was not read\n",
                queue.dropped);
        queue.size = queue.dropped = 0;
        pthread_mutex_unlock(&queue.lock);
        write_out(taken, size);
        pthread_mutex_lock(&queue.lock);
    }
    pthread_mutex_unlock(&queue.lock);
    return unused;
}

void log_start_thread(void)
{
    struct stat status;
    if (fstat(STDERR_FILENO, &status) != 0 || S_ISREG(status.st_mode))
        return;
    pthread_mutex_lock(&queue.lock);
    queue.open = pthread_create(&queue.thread, NULL, drain, NULL) == 0;
    pthread_mutex_unlock(&queue.lock);
}

void log_stop_thread(void)
{
    struct timespec limit;
    pthread_mutex_lock(&queue.lock);
    bool was_open = queue.open;
    queue.open = false;
    pthread_cond_signal(&queue.filled);
    pthread_mutex_unlock(&queue.lock);
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    if (was_open && pthread_timedjoin_np(queue.thread, NULL, &limit) != 0)
        pthread_detach(queue.thread);
}

/* False if there is no thread to write it. */
static bool enqueue(const char *line, size_t size)
{
    pthread_mutex_lock(&queue.lock);
    bool open = queue.open;
    if (open && size > QUEUE_BYTES - queue.size) {
        queue.dropped++;
    } else if (open) {
        memcpy(queue.bytes + queue.size, line, size);
        queue.size += size;
        pthread_cond_signal(&queue.filled);
    }
    pthread_mutex_unlock(&queue.lock);
    return open;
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
    char line[sizeof message + 32];
    size_t size =
        (size_t)snprintf(line, sizeof line, "hitgridd: %s: %s\n", log_level_names[level], message);
    if (!enqueue(line, size))
        write_out(line, size);
}
