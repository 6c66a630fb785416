/* Runs another program, such as the command line, as a part of a workload. */
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

double bench_command(char *const *command, size_t lines, double *megabytes)
{
    static char chunk[1 << 16];
    int ends[2];
    double start = bench_nanoseconds();
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        bench_fail(command[0], "cannot be started");
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        execvp(command[0], command);
        _exit(127);
    }
    close(ends[1]);
    for (ssize_t count; (count = read(ends[0], chunk, sizeof chunk)) > 0;) {
        size_t before = lines;
        for (const char *at = chunk; (at = memchr(at, '\n', (size_t)(chunk + count - at))); at++)
            lines--;
        /* Near its end, while it is still there to be asked. */
        if (megabytes && before > 100000 && lines <= 100000)
            *megabytes = peak_megabytes(child);
    }
    close(ends[0]);
    int status;
    if (waitpid(child, &status, 0) != child || status != 0 || lines != 0)
        bench_fail(command[0], "it failed, or wrote the wrong number of lines");
    return (bench_nanoseconds() - start) / 1e9;
}
