/* The builds that a run lists, and the time in each. */
#include <stdio.h>
#include <string.h>

#include "analysis/report/reading.h"
#include "analysis/sections/libraries/libraries.h"
#include "tests/support/analysed.h"

#define MANY_LIBRARIES 1100

static void give_build_id(struct simulated *sim, const char *path, const char *id)
{
    for (size_t i = 0; i < sim->profile.n_modules; i++)
        if (strcmp(sim->profile.modules[i]->path, path) == 0)
            sim->profile.modules[i]->build_id = (ProtobufCBinaryData){strlen(id), (uint8_t *)id};
}

static void time_goes_to_the_file_that_ran_and_each_build_stands_apart(void **state)
{
    static const char *const nodes[] = {"n1", "n2"};
    static const char *const builds[] = {"\x01\xab", "\x02\xcd"};
    const struct run *run;

    for (uint32_t rank = 0; rank < 2; rank++) {
        struct simulated *sim = analysed_node(*state, 0, nodes[rank]);
        ProfileProcess *process = simulated_rank(sim, "stub", "0", rank, 2);

        simulated_cpu(sim, process, 0, "main > MPI_Send@/l/libmpi.so > poll@/l/libpal.so", 4);
        simulated_cpu(sim, process, 0, "main > fft@/l/libfft.so", 3 - rank);
        simulated_blocked(sim, process, 0, "main > fft@/l/libfft.so", 50);
        give_build_id(sim, "/l/libfft.so", builds[rank]);
    }
    run = &analyse(*state)->runs[0];
    assert_int_equal(libraries_of(run)->count, 5);
    assert_string_equal(libraries_of(run)->rows[0].name, "libpal.so");
    assert_near(libraries_of(run)->rows[0].cpu_s, 8, 1e-6);
    assert_string_equal(libraries_of(run)->rows[1].build_id, "01ab");
    assert_near(libraries_of(run)->rows[1].cpu_s, 3, 1e-6);
    assert_string_equal(libraries_of(run)->rows[2].build_id, "02cd");
    assert_string_equal(libraries_of(run)->rows[3].path, "/l/libmpi.so");
    assert_near(libraries_of(run)->rows[3].cpu_s, 0, 0);
    assert_string_equal(libraries_of(run)->rows[4].name, "stub");
}

static void a_build_is_one_row_by_whichever_path(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "stub");
    const struct libraries *libraries;

    simulated_cpu(sim, process, 0, "main > fft@/usr/lib/libfft.so", 4);
    simulated_cpu(sim, process, 0, "main > fft@/lib/libfft.so", 3);
    simulated_cpu(sim, process, 0, "main > mul@/a/libmul.so", 2);
    simulated_cpu(sim, process, 0, "main > mul@/b/libcopy.so", 2);
    simulated_cpu(sim, process, 0, "main > add@/a/libunknown.so", 2);
    simulated_cpu(sim, process, 0, "main > add@/b/libunknown.so", 1);
    give_build_id(sim, "/usr/lib/libfft.so", "\x01");
    give_build_id(sim, "/lib/libfft.so", "\x01");
    for (size_t i = 0; i < sim->profile.n_modules; i++) {
        ProfileModule *module = sim->profile.modules[i];

        if (strstr(module->path, "libmul") || strstr(module->path, "libcopy"))
            module->content_id = 0xabc;
    }
    libraries = libraries_of(&analyse(*state)->runs[0]);
    assert_int_equal(libraries->count, 5);
    assert_string_equal(libraries->rows[0].path, "/lib/libfft.so");
    assert_near(libraries->rows[0].cpu_s, 7, 1e-6);
    assert_string_equal(libraries->rows[1].content_id, "0000000000000abc");
    assert_near(libraries->rows[1].cpu_s, 4, 1e-6);
    assert_string_equal(libraries->rows[3].path, "/b/libunknown.so");
}

static void a_long_list_is_cut_and_keeps_the_program(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "stub");
    const json_t *listed;
    char stack[64];

    for (int i = 0; i < MANY_LIBRARIES; i++) {
        snprintf(stack, sizeof stack, "main > work@lib%d.so", i);
        simulated_cpu(sim, process, 0, stack, 1);
    }
    analyse(test);
    listed = value_at(json_array_get(value_at(test->json, "runs"), 0), "libraries");
    assert_int_equal(json_array_size(listed), 1001);
    assert_string_equal(text_at(json_array_get(listed, 1000), "name"), "stub");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(time_goes_to_the_file_that_ran_and_each_build_stands_apart),
        ANALYSED_TEST(a_build_is_one_row_by_whichever_path),
        ANALYSED_TEST(a_long_list_is_cut_and_keeps_the_program),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
