/* From a process's stacks to the callers that a user would look for. */
#include <stdlib.h>

#include "analysis/core/charge_tree.h"
#include "analysis/sections/heap/parts.h"
#include "analysis/sections/outside/outside.h"
#include "common/format/extension.h"
#include "common/format/marks.h"
#include "common/inject/mode.h"

#define CALLERS_KEPT 32

static bool has_heap(const ProfileProcess *process)
{
    return extension_is_present(&process->base, &profile_heap__descriptor);
}

bool heap_is_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    ProfileHeap *message;
    bool sound;

    if (!has_heap(process))
        return true;
    message = extension_unpack(&process->base, &profile_heap__descriptor);
    sound = message && message->n_stacks <= LIMIT_HEAP_STACKS
            && message->n_slice_kib <= LIMIT_HEAP_SLICES && message->peak_us <= LIMIT_DURATION_US
            && message->slice_us <= LIMIT_DURATION_US;
    for (size_t i = 0; sound && i < message->n_stacks; i++) {
        const ProfileHeap__Stack *stack = message->stacks[i];

        sound = stack->call <= profile->n_call_parent && stack->peak_bytes <= LIMIT_HEAP_BYTES
                && stack->end_bytes <= LIMIT_HEAP_BYTES;
    }
    extension_destroy(message);
    return sound;
}

/* The innermost function of the user's that does more than get memory. A stack that has none, as a
 * library's own thread, goes to the outermost that is worth showing. */
static uint32_t find_caller(const struct analysis *analysis, const struct charged_call *calls,
                            uint32_t innermost)
{
    const struct known_function *functions = catalog_functions(analysis->catalog);
    uint32_t outermost = 0;

    if (calls[innermost].own)
        return calls[innermost].own;
    for (uint32_t call = calls[innermost].charged; call; call = calls[call].caller) {
        const struct known_function *function = &functions[calls[call].function];

        if (function->group == GROUP_USER && !calls[call].preamble
            && !rules_is_allocator(analysis->rules, function->name))
            return call;
        if (!outermost || !calls[call].preamble)
            outermost = call;
    }
    return outermost;
}

/* The function that `caller` called on the way to `innermost`, or 0. */
static uint32_t find_callee(const struct digestion *digestion, uint32_t caller, uint32_t innermost)
{
    uint32_t callee = 0;

    for (uint32_t call = innermost; call && call != caller;) {
        callee = call;
        call = digestion->profile->call_parent[call - 1];
    }
    return digestion->calls[callee].function;
}

static struct heap_use use_of_stack(struct analysis *analysis, const struct digestion *digestion,
                                    const ProfileHeap__Stack *stack)
{
    uint32_t caller = stack->call ? find_caller(analysis, digestion->calls, stack->call) : 0;
    const char *mark = stack->early ? NAME_STARTUP : NAME_UNKNOWN_CALLER;

    return (struct heap_use){
        .function = caller ? digestion->calls[caller].function
                           : catalog_add_function(analysis->catalog, mark, ""),
        .via = caller ? find_callee(digestion, caller, stack->call) : 0,
        .peak_bytes = (double)stack->peak_bytes,
        .peak_variance = (double)stack->peak_variance_kib2 * KIB * KIB,
        .end_bytes = (double)stack->end_bytes,
        .bytes_per_s = (double)stack->growth_bytes_per_s,
    };
}

static void add_use(struct heap_use *sum, const struct heap_use *use)
{
    sum->peak_bytes += use->peak_bytes;
    sum->peak_variance += use->peak_variance;
    sum->end_bytes += use->end_bytes;
    sum->bytes_per_s += use->bytes_per_s;
}

static int order_by_bytes(const void *left, const void *right)
{
    const struct heap_use *a = left;
    const struct heap_use *b = right;

    return ORDER(fmax(b->peak_bytes, b->end_bytes), fmax(a->peak_bytes, a->end_bytes));
}

static int order_by_function(const void *left, const void *right)
{
    const struct heap_use *a = left;
    const struct heap_use *b = right;

    return ORDER(a->function, b->function) ?: order_by_bytes(a, b);
}

/* Leaves one for each function, with its largest stack's `via`, and returns how many. */
static size_t sum_by_function(struct heap_use *uses, size_t count)
{
    size_t kept = 0;

    qsort(uses, count, sizeof *uses, order_by_function);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && uses[kept - 1].function == uses[i].function)
            add_use(&uses[kept - 1], &uses[i]);
        else
            uses[kept++] = uses[i];
    }
    qsort(uses, kept, sizeof *uses, order_by_bytes);
    return kept;
}

static int keep_callers(struct analysis *analysis, const struct digestion *digestion,
                        const ProfileHeap *message, struct process_heap *heap)
{
    struct heap_use *uses = calloc(message->n_stacks + 1, sizeof *uses);
    size_t count;

    if (!uses)
        return -1;
    for (size_t i = 0; i < message->n_stacks; i++) {
        uses[i] = use_of_stack(analysis, digestion, message->stacks[i]);
        add_use(&heap->total, &uses[i]);
    }
    count = sum_by_function(uses, message->n_stacks);
    heap->caller_count = count < CALLERS_KEPT ? count : CALLERS_KEPT;
    heap->callers = arena_array(&analysis->arena, heap->caller_count, sizeof *uses);
    for (size_t i = 0; heap->callers && i < heap->caller_count; i++)
        heap->callers[i] = uses[i];
    free(uses);
    return heap->callers ? 0 : -1;
}

static int keep_heap(struct analysis *analysis, const struct digestion *digestion,
                     const ProfileHeap *message)
{
    struct process_heap *heap = arena_array(&analysis->arena, 1, sizeof *heap);

    if (!heap || keep_callers(analysis, digestion, message, heap) < 0)
        return -1;
    /* Bytes that drew no sample are in no stack's variance. */
    heap->total.peak_variance += pow((double)message->longest_interval_bytes, 2);
    heap->peak_s = seconds_of(message->peak_us);
    heap->slice_s = seconds_of(message->slice_us);
    heap->slice_count = message->n_slice_kib;
    for (size_t i = 0; i < heap->slice_count; i++)
        heap->slice_bytes[i] = (float)message->slice_kib[i] * KIB;
    heap->growth = heap_find_steady_growth(heap);
    heap_data_of(digestion->record)->heap = heap;
    return 0;
}

static enum heap_gap gap_of(ProfileHeap__Sight sight)
{
    if (sight == PROFILE_HEAP__SIGHT__OWN_ALLOCATOR)
        return HEAP_GAP_OWN_ALLOCATOR;
    return sight == PROFILE_HEAP__SIGHT__SANITIZER ? HEAP_GAP_SANITIZER : HEAP_GAP_INTERRUPTED;
}

/* A fork tells nothing before its first sample, and is as visible as what it is a copy of. */
static void explain_silence(const struct digestion *digestion)
{
    static const struct process_heap empty;
    const struct process_record *record = digestion->record;
    struct heap_data *data = heap_data_of(record);

    if (outside_is_alone(record) || record->not_sampled) {
        data->gap = HEAP_GAP_OUTSIDE;
    } else if (digestion->process->brief_tasks) {
        data->gap = HEAP_GAP_BRIEF;
    } else if (digestion->process->forked_from) {
        data->gap = heap_data_of(record->parent)->gap;
        data->heap = heap_data_of(record->parent)->heap ? &empty : NULL;
    }
}

int heap_digest(struct analysis *analysis, const struct digestion *digestion)
{
    ProfileHeap *message;
    int result = 0;

    if (!has_heap(digestion->process)) {
        if (mode_text_has(digestion->record->node->upload.mode, MODE_HEAP))
            explain_silence(digestion);
        return 0;
    }
    message = extension_unpack(&digestion->process->base, &profile_heap__descriptor);
    if (!message)
        return -1;
    if (message->sight == PROFILE_HEAP__SIGHT__SEEN)
        result = keep_heap(analysis, digestion, message);
    else
        heap_data_of(digestion->record)->gap = gap_of(message->sight);
    extension_destroy(message);
    return result;
}
