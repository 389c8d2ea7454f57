/* loading WAY PLUGIN...: works for 0.3 s in each plug-in, and loads or unloads it in an odd way.
 *
 *     memfd          from a memfd that stays open
 *     closed-memfd   from one that is closed at once
 *     unlinked       from a copy that is deleted at once
 *     copied         from a copy that is newer than the process
 *     unseen         from where it is; it is unloaded by libc's own dlclose */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static void copy_to(int fd, const char *plugin)
{
    int source = open(plugin, O_RDONLY);

    if (sendfile(fd, source, NULL, INT_MAX) <= 0)
        exit(EXIT_FAILURE);
    close(source);
}

static void *load_from_memfd(const char *plugin, int stays_open)
{
    int fd = memfd_create("kernel", 0);
    char path[32];
    void *handle;

    copy_to(fd, plugin);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    handle = dlopen(path, RTLD_NOW);
    if (!stays_open)
        close(fd);
    return handle;
}

static void *load_copy(const char *plugin, int stays)
{
    const char *path = "./copy.so";
    void *handle;
    int fd;

    unlink(path);
    fd = creat(path, 0700);
    copy_to(fd, plugin);
    close(fd);
    handle = dlopen(path, RTLD_NOW);
    if (!stays)
        unlink(path);
    return handle;
}

static void *load(const char *way, const char *plugin)
{
    if (strstr(way, "memfd"))
        return load_from_memfd(plugin, strcmp(way, "memfd") == 0);
    if (strcmp(way, "unseen") == 0)
        return dlopen(plugin, RTLD_NOW);
    return load_copy(plugin, strcmp(way, "copied") == 0);
}

int main(int argc, char **argv)
{
    int (*unload)(void *) = dlsym(dlopen("libc.so.6", RTLD_NOW), "dlclose");

    for (int i = 2; i < argc; i++) {
        void *plugin = load(argv[1], argv[i]);
        void (*run)(double) = plugin ? dlsym(plugin, "plugin_run") : NULL;

        if (!run)
            return EXIT_FAILURE;
        printf("%p\n", (void *)run);
        run(0.3);
        (unload ?: dlclose)(plugin);
    }
    return EXIT_SUCCESS;
}
