#include "tests/e2e/kernels/driver.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

void (*cuObserver)(const struct work *work);

int cuStart(unsigned flags)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_LAZY) : NULL;
    int (*initialize)(void) = library ? dlsym(library, "InitializeInjection") : NULL;

    (void)flags;
    return initialize && !initialize();
}

void cuSubmit(const struct work *work)
{
    if (cuObserver)
        cuObserver(work);
}

void cuWait(int ms)
{
    usleep((unsigned)ms * 1000);
}
