/* plugin_host SECONDS PLUGIN...: loads each plug-in, works in it, and unloads it. With $CUE set it
 * says "loaded" and waits for that file before the work. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *cue = getenv("CUE");

    for (int i = 2; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        void (*run)(double) = plugin ? (void (*)(double))dlsym(plugin, "plugin_run") : NULL;

        if (!run)
            return 1;
        if (cue) {
            sleep(1);
            puts("loaded");
            fflush(stdout);
        }
        while (cue && access(cue, F_OK) < 0)
            usleep(10000);
        run(strtod(argv[1], NULL));
        dlclose(plugin);
    }
    return 0;
}
