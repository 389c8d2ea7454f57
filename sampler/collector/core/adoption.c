#include "sampler/collector/core/adoption.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "sampler/collector/core/attachments.h"
#include "sampler/collector/core/description.h"
#include "sampler/collector/core/unslotted.h"

/* Whoever starts a program posts its process info before the exec. */
static bool program_has_begun(const struct collector *collector, const struct watch *watch,
                              struct process_stat *stat)
{
    int process_fd = watch->loader.process_fd;

    if (!process_stat_read(process_fd, "stat", stat) || stat->ending || !stat->program)
        return false;
    return watch->info.program_mark
           || (!stat->is_fork && !procfs_maps_file(process_fd, collector->settings.segments));
}

/* Under Valgrind the sampler itself has declined, and the code that runs is not the program's. */
static bool is_to_be_left_alone(const struct watch *watch)
{
    return watch->info.obstacle == OBSTACLE_EXCLUDED || watch->info.obstacle == OBSTACLE_SETUID
           || (watch->info.obstacle == OBSTACLE_FOREIGN
               && procfs_maps_file(watch->loader.process_fd, "/vgpreload_core"));
}

/* What was posted may be a script's name, or that of a program which has run another since. */
static void describe_again(struct collector *collector, struct watch *watch)
{
    struct process_info *info = &watch->info;
    struct process_info found;

    description_read(collector, watch->loader.process_fd, &found);
    if (!found.command[0])
        return;
    memcpy(info->executable, found.executable, sizeof info->executable);
    memcpy(info->command, found.command, sizeof info->command);
    info->word_breaks = found.word_breaks;
    if (found.obstacle == OBSTACLE_EXCLUDED)
        info->obstacle = found.obstacle;
    watch->plumbing = rules_is_plumbing(collector->rules, text_file_name(info->executable));
    if (watch->row) {
        watch->row->program = state_add_text(collector->state, text_file_name(info->executable));
        watch->row->command = state_add_text(collector->state, info->command);
        watch->row->word_breaks = info->word_breaks;
        watch->row->plumbing = watch->plumbing;
        watch->row->obstacle = info->obstacle;
    }
}

static bool is_64_bit(int process_fd)
{
    char identity[EI_NIDENT];

    return procfs_read(process_fd, "exe", identity, sizeof identity)
           && identity[EI_CLASS] == ELFCLASS64;
}

/* The length comes last: by it a later collector knows that the file is a segment. */
static bool write_segment(const struct watch *watch)
{
    union {
        struct segment_header header;
        char bytes[SEGMENT_PAGE];
    } page = {.bytes = ""};
    const struct process_info *info = &watch->info;
    uint64_t earlier_ns = (info->user_us_before + info->system_us_before) * NS_PER_US;

    /* The main thread's clock holds only its own part of the earlier programs' time. */
    if (earlier_ns > 0)
        earlier_ns = excess(earlier_ns, unslotted_ended_threads_ns(watch));
    page.header.info = *info;
    page.header.slots = 1;
    unslotted_occupy((struct slot *)(page.bytes + segment_slot_offset(0)), watch->pid,
                     info->start_ns, earlier_ns);
    return segment_size(1) <= process_file_size_limit()
           && pwrite(watch->fd, &page, sizeof page, 0) == sizeof page
           && ftruncate(watch->fd, (off_t)segment_size(1)) == 0;
}

bool adoption_try(struct collector *collector, struct watch *watch)
{
    struct process_stat stat;

    if (watch->declined || !program_has_begun(collector, watch, &stat))
        return false;
    if (!watch->info.program_mark && !is_to_be_left_alone(watch))
        describe_again(collector, watch);
    watch->info.program_mark = stat.program;
    watch->declined = true;
    if (is_to_be_left_alone(watch) || !is_64_bit(watch->loader.process_fd))
        return false;
    /* Plumbing gets no samples, so it needs no right to take them. */
    if (!watch->plumbing && !attachments_are_allowed(collector)) {
        watch->forbidden = true;
        return false;
    }
    return write_segment(watch);
}
