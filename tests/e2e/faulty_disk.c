/*
 * Preloaded into the server. While $FAULTS/stall exists a sync waits, having made $FAULTS/stalled;
 * while $FAULTS/fail exists it fails.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int opens(const char *name, int flags)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", getenv("FAULTS"), name);
    int fd = open(path, flags, 0600);
    return fd >= 0 && close(fd) == 0;
}

int fsync(int fd)
{
    while (opens("stall", O_RDONLY) && opens("stalled", O_WRONLY | O_CREAT))
        usleep(2000);
    if (!opens("fail", O_RDONLY))
        return (int)syscall(SYS_fsync, fd);
    errno = EIO;
    return -1;
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}
