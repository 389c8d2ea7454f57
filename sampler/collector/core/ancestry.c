#include "sampler/collector/core/ancestry.h"

/* A subshell has no file until it is sampled, and subshells nest. */
#define UNSEEN_ANCESTORS_MAX 4

uint64_t ancestry_key(uint64_t pid_namespace, uint32_t pid)
{
    return pid_namespace << 32 ^ pid;
}

struct watch *ancestry_find_parent(const struct collector *collector, const struct watch *watch,
                                   const struct map *by_pid)
{
    const struct process_info *info = &watch->info;
    int tries = info->pid_namespace == collector->pid_namespace ? UNSEEN_ANCESTORS_MAX : 0;
    uint32_t pid = info->parent_pid;
    uint32_t place = map_get(by_pid, ancestry_key(info->pid_namespace, pid));

    for (; !place && pid > 1 && tries > 0; tries--) {
        pid = procfs_parent(pid);
        place = map_get(by_pid, ancestry_key(info->pid_namespace, pid));
    }
    return place ? collector->watches[place - 1] : NULL;
}

uint32_t ancestry_listed(const struct watch *watch)
{
    while (watch->parent && !watch->parent->number)
        watch = watch->parent;
    return watch->parent ? watch->parent->number : watch->ancestor;
}

uint32_t ancestry_skip_plumbing(const struct state *state, uint32_t process)
{
    while (process && state_process(state, process)->plumbing)
        process = state_process(state, process)->parent;
    return process;
}

struct watch *ancestry_unlisted(const struct watch *watch)
{
    struct watch *ancestor = watch->parent;

    while (ancestor && !ancestor->number && ancestor->plumbing)
        ancestor = ancestor->parent;
    return ancestor && !ancestor->number ? ancestor : NULL;
}

/* A parent comes before its children, so it has let go of its own by then. */
void ancestry_let_go(const struct collector *collector)
{
    for (size_t i = 0; i < collector->watch_count; i++) {
        struct watch *watch = collector->watches[i];
        const struct watch *parent = watch->parent;

        if (parent && parent->number) {
            watch->ancestor = parent->number;
            watch->parent = NULL;
        } else if (parent && watch_is_done(parent)) {
            watch->ancestor = parent->ancestor;
            watch->parent = parent->parent;
        }
    }
}
