/* Programs that the loader binds to an old version of a function, or to a library's own. */
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cases.h"

__typeof__(posix_spawn) old_spawn;
__typeof__(posix_spawnp) old_spawnp;
__asm__(".symver old_spawn, posix_spawn@GLIBC_2.2.5");
__asm__(".symver old_spawnp, posix_spawnp@GLIBC_2.2.5");

/* In namesakes.c. */
void call_namesakes(void);

/* Only the old versions run a script that names no interpreter. */
static void versions(void)
{
    __typeof__(posix_spawn) *spawners[] = {old_spawn, old_spawnp, posix_spawn, posix_spawnp};
    char *argv[] = {case_arguments[0], NULL};
    pid_t child;

    for (size_t i = 0; i < sizeof spawners / sizeof *spawners; i++) {
        int error = spawners[i](&child, argv[0], NULL, NULL, argv, environ);

        printf("%s, %d\n", strerror(error), error ? 0 : reap(child) >> 8);
    }
    compute(WORK_MS);
}

static void namesakes(void)
{
    call_namesakes();
    compute(WORK_MS);
}

const struct test_case cases[] = {{"versions", versions}, {"namesakes", namesakes}, {0}};
