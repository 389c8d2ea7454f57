/* The collector's reading of cgroups, energy meters and cores, on simulated sysfs trees. */
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "sampler/collector/probes/resources/node.h"
#include "tests/support/analysed.h"

#define PACKAGE "class/powercap/intel-rapl:0/"

static char root[PATH_MAX / 2];

static int make_root(void **state)
{
    (void)state;
    snprintf(root, sizeof root, "%s/siteprof-test.XXXXXX", getenv("TMPDIR") ?: "/tmp");
    return mkdtemp(root) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static int remove_root(void **state)
{
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *text)
{
    char path[PATH_MAX];
    char *slash;
    FILE *file;

    snprintf(path, sizeof path, "%s/%s", root, name);
    slash = strrchr(path, '/');
    *slash = '\0';
    assert_int_equal(make_folders(path, 0700), 0);
    *slash = '/';
    file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "%s\n", text);
    fclose(file);
}

static void assert_limit(const char *membership, uint64_t limit_kib, uint64_t held_kib)
{
    uint64_t found_kib = 0;
    char *folder = node_memory_cgroup(root, membership, &found_kib);

    assert_non_null(folder);
    assert_int_equal(found_kib, limit_kib);
    assert_int_equal(node_cgroup_held_kib(folder), held_kib);
    free(folder);
}

static void the_lowest_limit_above_a_process_counts_without_the_page_cache(void **state)
{
    uint64_t limit_kib;

    (void)state;
    put("job/step/task/memory.max", "max");
    put("job/step/memory.max", "8388608");
    put("job/memory.max", "4194304");
    put("job/memory.stat", "anon 1048576\nfile 3000000\nshmem 2048\nanon_thp 0");
    assert_limit("0::/job/step/task\n", 4096, 1026);

    put("memory/job/memory.limit_in_bytes", "2097152");
    put("memory/job/memory.stat", "rss 1\ntotal_rss 1024\ntotal_rss_huge 0\ntotal_shmem 1024");
    put("memory/memory.limit_in_bytes", "9223372036854771712");
    assert_limit("5:cpu:/\n4:memory:/job/step\n0::/\n", 2048, 2);
    assert_null(node_memory_cgroup(root, "4:memory:/other\n", &limit_kib));
}

static void energy_adds_packages_and_memory_and_survives_a_wrap(void **state)
{
    struct energy energy = {0};
    struct energy_step step;

    (void)state;
    put(PACKAGE "name", "package-0");
    put(PACKAGE "max_energy_range_uj", "1000");
    put(PACKAGE "energy_uj", "900");
    put("class/powercap/intel-rapl:0:0/name", "core");
    put("class/powercap/intel-rapl:0:0/energy_uj", "0");
    put("class/powercap/intel-rapl:0:1/name", "dram");
    put("class/powercap/intel-rapl:0:1/energy_uj", "10");
    assert_int_equal(node_energy_step(&energy, root, NS_PER_S).ns, 0);

    put(PACKAGE "energy_uj", "50");
    put("class/powercap/intel-rapl:0:0/energy_uj", "100");
    put("class/powercap/intel-rapl:0:1/energy_uj", "17");
    step = node_energy_step(&energy, root, 3 * NS_PER_S);
    assert_int_equal(step.uj, 157);
    assert_int_equal(step.ns, 2 * NS_PER_S);
    assert_false(energy.whole_node);
}

static void a_cray_meter_is_the_whole_node_and_no_meter_gives_nothing(void **state)
{
    struct energy none = {0};
    struct energy cray = {0};

    (void)state;
    node_energy_step(&none, root, NS_PER_S);
    assert_int_equal(node_energy_step(&none, root, 2 * NS_PER_S).ns, 0);

    put("cray/pm_counters/energy", "5000 J 1700000000 us");
    node_energy_step(&cray, root, NS_PER_S);
    put("cray/pm_counters/energy", "5300 J 1700000001 us");
    assert_int_equal(node_energy_step(&cray, root, 2 * NS_PER_S).uj, 300000000);
    assert_true(cray.whole_node);
}

static void hardware_threads_are_counted(void **state)
{
    (void)state;
    assert_int_equal(node_threads_per_core(root), 0);
    put("devices/system/cpu/cpu0/topology/thread_siblings", "00000001,00000000,00000001");
    assert_int_equal(node_threads_per_core(root), 2);
}

static void a_list_of_cpus_is_summed_or_refused_whole(void **state)
{
    static const char *const bad[] = {NULL,
                                      "",
                                      "4,",
                                      "4(x2",
                                      "4(x)",
                                      "4(x2)2",
                                      "-4",
                                      "4,,2",
                                      "99999999999999999999999",
                                      "9000000(x9000000)"};

    (void)state;
    assert_int_equal(node_list_cpus("16"), 16);
    assert_int_equal(node_list_cpus("4(x2),2"), 10);
    assert_int_equal(node_list_cpus("1,128(x1000),3(x2)"), 128007);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_int_equal(node_list_cpus(bad[i]), 0);
}

#define SYSFS_TEST(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYSFS_TEST(the_lowest_limit_above_a_process_counts_without_the_page_cache),
        SYSFS_TEST(energy_adds_packages_and_memory_and_survives_a_wrap),
        SYSFS_TEST(a_cray_meter_is_the_whole_node_and_no_meter_gives_nothing),
        SYSFS_TEST(hardware_threads_are_counted),
        cmocka_unit_test(a_list_of_cpus_is_summed_or_refused_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
