#include "sampler/preload/opening.h"

#include <errno.h>
#include <sys/prctl.h>

#include "sampler/preload/kernel.h"
#include "sampler/preload/process.h"
#include "sampler/preload/thread.h"

static bool segment_tried;

bool opening_open(void)
{
    segment_tried = true;
    if (!writer_open(&process.info, process.folder, process.interval_ns))
        return false;
    /* Under Yama the collector may read blocked stacks only if we say so. */
    if (process.tracer > 0)
        RAW_SYSCALL(SYS_prctl, PR_SET_PTRACER, process.tracer);
    return true;
}

static void open_segment_of_fork(void)
{
    process_info_identify(&process.info, process.tracer);
    process.info.user_us_before = process.info.system_us_before = 0;
    process.info.peak_rss_kib_before = 0;
    if (!opening_open())
        return;
    thread_attach_main();
    annotate_continue_after_fork(writer_header_unchecked());
}

/* Until it has a segment a process has one thread, so only our own handler can interfere. */
void opening_ensure(void)
{
    if (!segment_tried) {
        uint64_t mask = kernel_block_all();
        int saved_errno = errno;

        if (!segment_tried)
            open_segment_of_fork();
        errno = saved_errno;
        kernel_set_mask(mask);
    }
}

struct segment_header *opening_segment(void)
{
    opening_ensure();
    return writer_header();
}

void opening_reset_after_fork(void)
{
    segment_tried = false;
    writer_forget();
}
