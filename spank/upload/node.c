#include "spank/upload/node.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/buffer.h"

static void expand(char path[PATH_MAX], const char *pattern, const char *name)
{
    size_t used = 0;

    path[0] = '\0';
    while (*pattern && used < PATH_MAX - 1) {
        bool is_name = strncmp(pattern, "%n", 2) == 0;

        snprintf(path + used, PATH_MAX - used, "%.*s", is_name ? NAME_MAX : 1,
                 is_name ? name : pattern);
        used = strlen(path);
        pattern += is_name ? 2 : 1;
    }
}

int node_open(struct node *node, const char *conf, const char *name, struct error *err)
{
    static char host[HOST_NAME_MAX + 1];

    if (!name[0] && gethostname(host, sizeof host - 1) == 0) {
        host[strcspn(host, ".")] = '\0';
        name = host;
    }
    node->name = name;
    node->config = config_load(conf, err);
    if (!node->config)
        return -1;
    expand(node->runtime_dir, node->config->runtime_dir, name);
    expand(node->spool_dir, node->config->spool_dir, name);
    return 0;
}

int node_open_folder(const char *path, unsigned mode, struct error *err)
{
    bool is_new = access(path, F_OK) < 0;
    int fd = make_folders(path, 0755) < 0 ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;

    if (fd < 0 || fstat(fd, &status) < 0) {
        error_set(err, "cannot use the folder %s (%s)", path, strerror(errno));
    } else if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH))) {
        error_set(err, "%s must belong to slurmd's user, and be writable by nobody else", path);
    } else {
        if (is_new)
            fchmod(fd, mode);
        return fd;
    }
    close_if_open(fd);
    return -1;
}
