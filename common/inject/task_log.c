#include "common/inject/task_log.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/inject/process_info.h"

void task_log_append(const char *step_folder, struct task_note note)
{
    char path[PATH_MAX];
    int fd;

    snprintf(path, sizeof path, "%s/" STEP_TASK_LOG, step_folder);
    fd = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
    /* Beyond the user's limit on files, SIGXFSZ would end the task. */
    if (fd >= 0 && (uint64_t)lseek(fd, 0, SEEK_END) + sizeof note <= process_file_size_limit())
        write_all(fd, &note, sizeof note);
    close_if_open(fd);
}
