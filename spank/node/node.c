#include "spank/node/node.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/site/node_name.h"

int node_open(struct node *node, const char *conf, const char *name, struct error *err)
{
    node->name = node_name_or_host(name);
    node->config = config_load_for_client(conf, err);
    if (!node->config)
        return -1;
    node_name_expand(node->runtime_dir, node->config->runtime_dir, node->name);
    node_name_expand(node->spool_dir, node->config->spool_dir, node->name);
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
