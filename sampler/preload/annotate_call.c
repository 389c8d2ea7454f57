/* The one function through which siteprof.h and siteprof.f90 reach the sampler. */
#include "sampler/include/siteprof.h"
#include "sampler/preload/life.h"
#include "sampler/preload/next.h"
#include "sampler/preload/opening.h"
#include "sampler/preload/process.h"

/* `name` need not end in a zero. */
void siteprof_annotate(int action, const char *name, size_t length);

/* The regions that were open at a fork are the parent's: the child may end them, to no effect. */
static struct region_stack *own_stack(struct segment_header *header)
{
    struct thread *thread = thread_self();
    struct region_stack *stack = thread && thread->ring.slot ? &thread->regions : NULL;

    if (stack && stack->segment_id != header->info.id) {
        for (uint32_t i = 0; i < stack->depth; i++)
            stack->open[i].region = NULL;
        stack->segment_id = header->info.id;
        stack->main_thread = (char *)thread->ring.slot == (char *)header + segment_slot_offset(0);
    }
    return stack;
}

EXPORT void siteprof_annotate(int action, const char *name, size_t length)
{
    struct segment_header *header;
    struct region_stack *stack;

    /* Another library's constructor may call before ours has run. */
    if (!process.active)
        life_start();
    if (!process.active || process.confined || !(header = opening_segment()))
        return;
    if (action == SITEPROF_ACTION_STOP || action == SITEPROF_ACTION_START) {
        annotate_set_stopped(header, action == SITEPROF_ACTION_STOP);
        return;
    }
    stack = own_stack(header);
    length = length < LIMIT_REGION_NAME_BYTES ? length : LIMIT_REGION_NAME_BYTES;
    if (action == SITEPROF_ACTION_BEGIN && !stack)
        named_regions_entry(header)->words[REGION_CALLS_DROPPED]++;
    else if (action == SITEPROF_ACTION_BEGIN)
        annotate_begin(header, stack, name, length);
    else if (action == SITEPROF_ACTION_END && stack)
        annotate_end(header, stack, name, length);
}
