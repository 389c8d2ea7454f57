/* Runs the cases that a test program's arguments name, in their order. */
#ifndef SITEPROF_TESTS_E2E_FULL_CASES_H
#define SITEPROF_TESTS_E2E_FULL_CASES_H

#include <string.h>

struct named_case {
    const char *name;
    void (*run)(void);
};

// clang-format off
#define CASE(name) {#name, name}
// clang-format on

static inline void run_cases(char **argv, const struct named_case *cases, size_t count)
{
    for (char **name = argv + 1; *name; name++) {
        for (size_t i = 0; i < count; i++) {
            if (strcmp(*name, cases[i].name) == 0)
                cases[i].run();
        }
    }
}

#endif
