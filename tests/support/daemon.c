#include "tests/support/daemon.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

bool daemon_start(struct daemon *daemon, const char *program)
{
    int ends[2];
    if (!program || pipe(ends) != 0)
        return false;
    daemon->pid = fork();
    if (daemon->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        execl(program, program, "--listen", "127.0.0.1:0", "--threads", "1", (char *)NULL);
        _exit(127);
    }
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    bool started = output && fscanf(output, "hitgridd listening on %63s", daemon->address) == 1;
    if (output)
        fclose(output);
    return started;
}

bool daemon_stop(struct daemon *daemon)
{
    int status = -1;
    return daemon->pid > 0 && kill(daemon->pid, SIGTERM) == 0 &&
           waitpid(daemon->pid, &status, 0) == daemon->pid && status == 0;
}
