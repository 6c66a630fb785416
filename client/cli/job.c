#include "job.h"

#include <stdio.h>

#include <sys/socket.h>
#include <unistd.h>

#define TICK_MS 100

enum exit_status job_call(const struct cli *cli, const char *method, const struct buffer *params,
                          hitgrid_reply **reply)
{
    const char *timeout = cli_option(cli, OPTION_TIMEOUT);
    double limit = 0;
    if (timeout)
        number_parse(text_of(timeout), &limit);
    double start = seconds_now();
    bool shown = isatty(STDERR_FILENO);
    /* The server takes a plain close for a half-close, and would carry on. */
    setsockopt(hitgrid_fd(cli->client), SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
               sizeof(struct linger));
    hitgrid_set_blocking(cli->client, false);
    hitgrid_status status = cli_call(cli, method, params, NULL);
    for (bool waiting = status == HITGRID_OK; waiting;) {
        status = hitgrid_collect(cli->client, TICK_MS, reply);
        double elapsed = seconds_now() - start;
        waiting = status == HITGRID_AGAIN && (limit == 0 || elapsed < limit);
        if (shown)
            fprintf(stderr, "\r%s: %.1f s%s", method, elapsed, waiting ? "" : "\n");
    }
    if (status == HITGRID_AGAIN)
        return cli_fail("%s was given up after %s seconds", method, timeout);
    return status ? cli_check(cli, status) : cli_check_reply(*reply);
}
