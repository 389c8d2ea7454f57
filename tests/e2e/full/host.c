/* A program with no MPI of its own. It runs a plug-in's main(), or else asks whether MPI is there.
 */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv) __attribute__((weak));
int MPI_Initialized(int *flag) __attribute__((weak));

int main(int argc, char **argv)
{
    int (*plugin_main)(int argc, char **argv);
    void *plugin;

    if (argc < 2) {
        puts(MPI_Init || MPI_Initialized || dlsym(RTLD_DEFAULT, "MPI_Comm_rank") ? "MPI"
                                                                                 : "serial");
        return 0;
    }
    plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (!plugin || !(plugin_main = dlsym(plugin, "main")))
        return 2;
    return plugin_main(argc, argv);
}
