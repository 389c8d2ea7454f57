#include "sampler/collector/core/watch.h"

#include <fcntl.h>

bool watch_holds_its_segment(const struct watch *watch)
{
    struct flock lock = {.l_type = F_WRLCK};

    return fcntl(watch->fd, F_OFD_GETLK, &lock) < 0 || lock.l_type != F_UNLCK;
}

bool watch_is_same_program(const struct watch *watch, const struct process_stat *stat)
{
    return !watch->info.program_mark || !stat->program || stat->program == watch->info.program_mark;
}

bool watch_runs_its_program(const struct watch *watch)
{
    struct process_stat stat;

    if (watch_is_preloaded(watch))
        return watch_holds_its_segment(watch);
    return process_stat_read(watch->loader.process_fd, "stat", &stat)
           && watch_is_same_program(watch, &stat);
}
