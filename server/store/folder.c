#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/log.h"
#include "proto/text.h"

#define SPARE_BYTES ((uint64_t)32 << 20)

static int sync_path(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    int failure = fd >= 0 && fsync(fd) == 0 ? 0 : errno;
    if (fd >= 0)
        close(fd);
    return failure;
}

static struct path_text parent_of(const char *path)
{
    struct path_text copy;
    struct path_text parent;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    snprintf(parent.text, sizeof parent.text, "%s", dirname(copy.text));
    return parent;
}

int folder_make(const char *path)
{
    if (access(path, F_OK) == 0)
        return 0;
    if (errno != ENOENT)
        return errno;
    struct path_text parent = parent_of(path);
    int failure = folder_make(parent.text);
    if (!failure && mkdir(path, 0700) != 0 && errno != EEXIST)
        failure = errno;
    /* The parent may be one that can be written but not read. */
    if (!failure)
        sync_path(parent.text);
    return failure;
}

int folder_publish(const char *from, const char *to)
{
    int failure = sync_path(from);
    if (!failure && rename(from, to) != 0)
        failure = errno;
    return failure ? failure : sync_path(parent_of(to).text);
}

struct path_text folder_path(const struct folder *folder, const char *name)
{
    struct path_text path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder->path, name);
    return path;
}

bool folder_open(struct folder *folder, const char *path)
{
    folder->lock = -1;
    int failure = folder_make(path);
    if (!failure && !realpath(path, folder->path))
        failure = errno;
    if (!failure && access(folder->path, W_OK) != 0)
        failure = errno;
    if (!failure) {
        folder->lock = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        failure = folder->lock >= 0 && flock(folder->lock, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    }
    if (failure == EWOULDBLOCK)
        log_error(
            "another hitgridd is using the data folder %s; stop it, or give this one a folder "
            "of its own with --data",
            text_quote(text_of(folder->path)).text);
    else if (failure)
        log_error(
            "cannot use %s as the data folder: %s; name one that user %u may write to with --data",
            text_quote(text_of(path)).text, strerror(failure), getuid());
    return !failure;
}

bool disk_has_room(int file, uint64_t bytes)
{
    struct statvfs disk;
    if (fstatvfs(file, &disk) != 0 || disk.f_blocks == 0)
        return true;
    uint64_t spare = disk.f_blocks * disk.f_frsize / 8;
    return disk.f_bavail * disk.f_frsize >= bytes + (spare < SPARE_BYTES ? spare : SPARE_BYTES);
}

void folder_close(struct folder *folder)
{
    if (folder->lock >= 0)
        close(folder->lock);
}
