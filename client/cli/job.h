#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli.h"

/*
 * As cli_call and cli_check, for a method that may run long. It waits without limit unless
 * --timeout is given, and shows the time on a terminal. Ending this process ends the job.
 */
enum exit_status job_call(const struct cli *cli, const char *method, const struct buffer *params,
                          hitgrid_reply **reply);

#endif
