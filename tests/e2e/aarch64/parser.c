/* Built with -DPLUGIN, this is a plugin that claims --profile. Else it is a program that loads the
 * plugin and parses its options, as sbatch does, before and after it unloads it. */
#include <dlfcn.h>
#include <getopt.h>
#include <stdio.h>

#ifdef PLUGIN

#include "spank/plugin/claim.h"

__attribute__((constructor)) static void claim(void)
{
    claim_profile_option();
}

#else

static void parse(int argc, char **argv)
{
    static const struct option options[] = {
        {"profile", required_argument, NULL, 'p'},
        {"siteprof", required_argument, NULL, 's'},
        {0},
    };
    int letter;

    optind = 0;
    while ((letter = getopt_long(argc, argv, "", options, NULL)) != -1)
        printf("%c:%s\n", letter, optarg);
}

int main(int argc, char **argv)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);

    if (!plugin)
        return 1;
    parse(argc, argv);
    dlclose(plugin);
    parse(argc, argv);
    return 0;
}

#endif
