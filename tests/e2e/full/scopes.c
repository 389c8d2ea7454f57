/* A host that does what its arguments say, in their order:
 *
 *     FLAGS=PATH   loads a plug-in, which is given the next number from 0. The flags are letters:
 *                  n for now, l for lazy, g for global and d for deep.
 *     N.FUNCTION   calls a function of plug-in N, and prints the result; N.close unloads it. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PLUGINS_MAX 10

static void *load(char *order)
{
    const char *letters = strsep(&order, "=");
    int flags = strchr(letters, 'l') ? RTLD_LAZY : RTLD_NOW;
    void *plugin;

    flags |= strchr(letters, 'g') ? RTLD_GLOBAL : 0;
    flags |= strchr(letters, 'd') ? RTLD_DEEPBIND : 0;
    plugin = dlopen(order, flags);
    if (!plugin) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return plugin;
}

static int call(void *plugin, const char *name)
{
    return strcmp(name, "close") == 0 ? dlclose(plugin) : ((int (*)(void))dlsym(plugin, name))();
}

int main(int argc, char **argv)
{
    void *plugins[PLUGINS_MAX] = {0};
    int count = 0;

    for (int i = 1; i < argc && count < PLUGINS_MAX; i++) {
        if (strchr(argv[i], '='))
            plugins[count++] = load(argv[i]);
        else
            printf("%d\n", call(plugins[argv[i][0] - '0'], argv[i] + 2));
    }
    return 0;
}
