/* Has DMTCP leave the segment out of a checkpoint. It would copy the whole sparse file for each
 * process, and a restart would make it again in a folder that nobody empties. The restarted process
 * finds the mappings gone (guard.h), and runs unsampled. */
#include "sampler/preload/guard.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/rivals.h"
#include "sampler/preload/thread.h"

/* DMTCP's description of a mapping begins with its address. */
typedef int mapping_judge(void *const *mapping);

static bool is_ours(const void *start)
{
    return process_is_sampled() && writer_header()
           && (guard_watches((uintptr_t)start) || thread_has_slot_at(start));
}

/* DMTCP calls this, if any library has it, for each mapping. */
EXPORT mapping_judge dmtcp_skip_memory_region_ckpting;
int dmtcp_skip_memory_region_ckpting(void *const *mapping)
{
    mapping_judge *rival = rival_or_libc(__func__);

    if (is_ours(*mapping))
        return true;
    return rival && rival(mapping);
}
