#include "base/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/log.h"

/* For listeners, the store, metrics, and connections that are being refused. */
#define SPARE_FILES 96

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

unsigned machine_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

static size_t read_limit(const char *path)
{
    char line[32] = "";
    FILE *file = fopen(path, "re");
    bool read = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    size_t limit = read ? strtoull(line, NULL, 10) : 0; /* "max" is none. */
    return limit > 0 ? limit : SIZE_MAX;
}

/* A container may see only its own group, as the top one, so missing folders are passed over. */
static size_t limit_up_from(const char *root, const char *mount, char *group, const char *file)
{
    size_t limit = SIZE_MAX;
    for (;;) {
        char path[3 * PATH_MAX];
        snprintf(path, sizeof path, "%s/sys/fs/cgroup%s%s/%s", root, mount, group, file);
        limit = least(limit, read_limit(path));
        char *slash = strrchr(group, '/');
        if (!slash)
            return limit;
        *slash = '\0';
    }
}

size_t machine_cgroup_memory(const char *root)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    size_t limit = SIZE_MAX;
    while (groups && fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        char *first_version = strstr(line, ":memory:");
        if (first_version)
            limit = least(limit, limit_up_from(root, "/memory", first_version + strlen(":memory:"),
                                               "memory.limit_in_bytes"));
        else if (strncmp(line, "0::", 3) == 0)
            limit = least(limit, limit_up_from(root, "", line + 3, "memory.max"));
    }
    if (groups)
        fclose(groups);
    return limit;
}

size_t machine_memory(void)
{
    return least((size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
                 machine_cgroup_memory(""));
}

/* libuv drops clients silently once descriptors run out, so the server's own limit must come first.
 */
size_t machine_allow_connections(size_t wanted)
{
    rlim_t needed = wanted + SPARE_FILES;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= needed)
        return wanted;
    rlim_t before = files.rlim_cur;
    files.rlim_cur = least(files.rlim_max, needed);
    rlim_t granted = setrlimit(RLIMIT_NOFILE, &files) == 0 ? files.rlim_cur : before;
    if (granted >= needed)
        return wanted;
    size_t allowed = granted > SPARE_FILES ? (size_t)granted - SPARE_FILES : 1;
    log_warning("the limit of %zu open files allows only %zu connections", (size_t)granted,
                allowed);
    return allowed;
}
