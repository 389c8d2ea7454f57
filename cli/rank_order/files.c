/* Writes a placement for srun and for Cray MPICH. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "cli/rank_order/output.h"
#include "common/base/files.h"

/* A line for each rank, with its node. */
static int describe_hosts(const struct plan *plan, const struct setting *setting,
                          struct buffer *text)
{
    for (uint32_t rank = 0; rank < setting->problem.matrix->ranks; rank++) {
        const char *name = setting->node_names[plan->placement[rank]];

        if (buffer_append(text, name, strlen(name)) < 0 || buffer_append(text, "\n", 1) < 0)
            return -1;
    }
    return 0;
}

/* A line for each node, with its ranks. */
static int describe_ranks(const struct plan *plan, const struct setting *setting,
                          struct buffer *text)
{
    uint32_t ranks = setting->problem.matrix->ranks;
    struct roster roster;
    int result = roster_init(&roster, &setting->problem.layout, ranks, plan->placement);

    for (uint32_t place = 0; result == 0 && place < ranks; place++) {
        uint32_t rank = roster.ranks[place];
        bool last = place + 1 == roster.first[plan->placement[rank] + 1];
        char item[16];

        snprintf(item, sizeof item, "%u%c", rank, last ? '\n' : ',');
        result = buffer_append(text, item, strlen(item));
    }
    roster_release(&roster);
    return result;
}

static int write_both(int folder_fd, const struct buffer *hosts, const struct buffer *ranks)
{
    if (write_file_durably(folder_fd, MPICH_FILE_NAME, ranks, 0644) < 0)
        return -1;
    if (hosts->size > 0)
        return write_file_durably(folder_fd, HOST_FILE_NAME, hosts, 0644);
    return unlinkat(folder_fd, HOST_FILE_NAME, 0) < 0 && errno != ENOENT ? -1 : 0;
}

int plan_write_files(const struct plan *plan, const struct setting *setting, const char *folder,
                     struct error *err)
{
    struct buffer hosts = {0};
    struct buffer ranks = {0};
    int folder_fd = -1;
    int result = 0;

    if (describe_ranks(plan, setting, &ranks) < 0
        || (setting->node_names && describe_hosts(plan, setting, &hosts) < 0))
        result = error_set(err, RANK_ORDER_NO_MEMORY);
    else if (make_folders(folder, 0777) < 0
             || (folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0
             || write_both(folder_fd, &hosts, &ranks) < 0)
        result = error_set(err, "cannot write to the folder %s (%s); -o names another", folder,
                           strerror(errno));
    close_if_open(folder_fd);
    buffer_release(&hosts);
    buffer_release(&ranks);
    return result;
}
