/* Loads the Python library that is named, and runs a script from a function of its own. */
#include <dlfcn.h>
#include <stdio.h>

__attribute__((noinline)) static int run_script(void *python, const char *path)
{
    void (*initialize)(void) = dlsym(python, "Py_Initialize");
    int (*run)(FILE *, const char *) = dlsym(python, "PyRun_SimpleFile");
    int (*finalize)(void) = dlsym(python, "Py_FinalizeEx");
    FILE *script = fopen(path, "r");
    int result;

    if (!script)
        return 1;
    initialize();
    result = run(script, path);
    fclose(script);
    return finalize() != 0 || result != 0;
}

int main(int argc, char **argv)
{
    void *python = argc == 3 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : NULL;

    if (!python) {
        fprintf(stderr, "usage: embedding LIBPYTHON SCRIPT\n");
        return 2;
    }
    return run_script(python, argv[2]) ? 1 : 0;
}
