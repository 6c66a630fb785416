#include <stdio.h>

#include "base/machine.h"
#include "store/folder.h"
#include "tests/support/check.h"
#include "tests/support/daemon.h"

static struct scratch root;

static void write_file(const char *folder, const char *name, const char *text)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", root.path, folder);
    assert_int_equal(folder_make(path), 0);
    snprintf(path, sizeof path, "%s/%s/%s", root.path, folder, name);
    FILE *file = present(fopen(path, "w"));
    fputs(text, file);
    fclose(file);
}

TEST(the_memory_limit_is_the_least_of_a_cgroup_and_its_parents)
{
    assert_true(scratch_make(&root));
    assert_int_equal(machine_cgroup_memory(root.path), SIZE_MAX);
    write_file("proc/self", "cgroup", "0::/system.slice/a.service\n");
    write_file("sys/fs/cgroup/system.slice/a.service", "memory.max", "max\n");
    assert_int_equal(machine_cgroup_memory(root.path), SIZE_MAX);
    write_file("sys/fs/cgroup/system.slice", "memory.max", "5000\n");
    assert_int_equal(machine_cgroup_memory(root.path), 5000);
    write_file("sys/fs/cgroup/system.slice/a.service", "memory.max", "4000\n");
    assert_int_equal(machine_cgroup_memory(root.path), 4000);

    /* The first version, in a container that sees its own group as the top one. */
    write_file("proc/self", "cgroup", "5:cpu:/docker/abc\n4:memory:/docker/abc\n");
    write_file("sys/fs/cgroup/memory", "memory.limit_in_bytes", "7000\n");
    assert_int_equal(machine_cgroup_memory(root.path), 7000);
    scratch_remove(&root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_memory_limit_is_the_least_of_a_cgroup_and_its_parents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
