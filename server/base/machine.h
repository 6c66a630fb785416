/* What the machine, or the container, allows this process. */
#ifndef BASE_MACHINE_H
#define BASE_MACHINE_H

#include <stddef.h>

unsigned machine_cores(void);

/* The least of the machine's memory and the limits of this process's cgroup and its parents. */
size_t machine_memory(void);

/* The least of the cgroups' limits, or SIZE_MAX. It looks for /proc and /sys under `root`. */
size_t machine_cgroup_memory(const char *root);

/* Raises the limit on open files for that many connections. Returns how many it then allows. */
size_t machine_allow_connections(size_t wanted);

#endif
