#include "sampler/preload/process.h"

#include "sampler/preload/kernel.h"
#include "sampler/preload/wrappers.h"
#include "sampler/preload/writer.h"

struct process process;

static _Atomic uint32_t unsampled_threads; /* that the segment has yet to be told of */

bool process_is_sampled(void)
{
    return process.active && !process.confined && process.pid == RAW_SYSCALL(SYS_getpid);
}

void process_catch_up(struct segment_header *header)
{
    if (unsampled_threads > 0)
        header->threads_not_sampled += atomic_exchange(&unsampled_threads, 0);
    if (wrappers_catch_up)
        wrappers_catch_up(header);
}

void process_count_unsampled_thread(void)
{
    struct segment_header *header = writer_header();

    unsampled_threads++;
    if (header)
        process_catch_up(header);
}

void process_reset_after_fork(void)
{
    if (writer_header_unchecked())
        process.info.forked_from_id = process.info.id;
    process.info.parent_pid = (uint32_t)RAW_SYSCALL(SYS_getppid);
    process.info.start_ns = kernel_clock(CLOCK_MONOTONIC);
    process.pid = (pid_t)RAW_SYSCALL(SYS_getpid);
    unsampled_threads = 0;
}
