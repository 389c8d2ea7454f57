/* The processor's name, from simulated texts of /proc/cpuinfo. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sampler/collector/core/cpu_name.h"

#define ARM_CORE(implementer, part)                                                                \
    "processor\t: 0\nBogoMIPS\t: 2000.00\nCPU implementer\t: " implementer                         \
    "\nCPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: " part "\nCPU revision\t: 0\n"

static void test_each_architecture_has_its_name(void **unused)
{
    static const char *const cases[][2] = {
        {"processor\t: 0\nmodel name\t: AMD EPYC 9654\nstepping\t: 1\n", "AMD EPYC 9654"},
        {ARM_CORE("0x41", "0xd4f"), "Arm Neoverse V2"},
        {"model name\t: ARMv8 Processor rev 0 (v8l)\n" ARM_CORE("0x46", "0x001"), "Fujitsu A64FX"},
        {ARM_CORE("0x4e", "0xd4f"), "aarch64, implementer 0x4e, part 0xd4f"},
        {"", ""},
    };

    (void)unused;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char name[64];

        cpu_name_find(cases[i][0], name, sizeof name);
        assert_string_equal(name, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_each_architecture_has_its_name)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
