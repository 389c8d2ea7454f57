#include "analysis/sections/kernels/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/section.h"
#include "common/base/text.h"
#include "common/format/extension.h"
#include "common/inject/mode.h"

#define NAME_UNKNOWN_CALLER "[place unknown]"

/* One operation from one function of one process. The count and the bytes are with its first. */
struct launched {
    const char *name; /* equal texts have equal pointers */
    const char *caller;
    enum gpu_work kind;
    uint32_t place; /* among the traced ranks, while a run is merged */
    double calls;
    double seconds;
    double bytes;
};

struct traced_process {
    ProfileKernels__State state;
    uint32_t code;
    double dropped;
    double unreported;
    size_t count;
    struct launched launched[];
};

typedef VECTOR(struct launched) launched_list;

static const struct traced_process **data_of(const struct process_record *process)
{
    return process_data(process, SECTION_KERNELS);
}

static bool has_kernels(const ProfileProcess *process)
{
    return extension_is_present(&process->base, &profile_kernels__descriptor);
}

ProfileKernels *kernels_unpack(const ProfileProcess *process)
{
    return has_kernels(process) ? extension_unpack(&process->base, &profile_kernels__descriptor)
                                : NULL;
}

static bool operation_is_sound(const ProfileKernels__Operation *operation,
                               const NodeProfile *profile)
{
    uint64_t left_ns = operation->time_ns;

    if (operation->n_calls != operation->n_call_ns || left_ns / 1000 > LIMIT_GPU_US)
        return false;
    for (size_t i = 0; i < operation->n_calls; i++) {
        if (operation->calls[i] > profile->n_call_parent || operation->call_ns[i] > left_ns)
            return false;
        left_ns -= operation->call_ns[i];
    }
    return true;
}

static bool is_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    ProfileKernels *message = kernels_unpack(process);
    bool sound = message || !has_kernels(process);

    for (size_t i = 0; message && sound && i < message->n_operations; i++)
        sound = operation_is_sound(message->operations[i], profile);
    extension_destroy(message);
    return sound;
}

static enum gpu_work kind_of(const ProfileKernels__Operation *operation)
{
    if (operation->kind == PROFILE_KERNELS__KIND__COPY)
        return WORK_COPY;
    if (operation->kind == PROFILE_KERNELS__KIND__FILL)
        return WORK_MEMSET;
    return text_starts_with(operation->name, "ncclDevKernel")
                   || text_starts_with(operation->name, "ncclKernel")
               ? WORK_NCCL
               : WORK_KERNEL;
}

/* nvcc gives each kernel a function of the same name on the host, which does the launch. */
static bool is_launch_code(const struct known_function *function, const char *kernel)
{
    return function->group != GROUP_USER || strcmp(function->name, kernel) == 0
           || text_starts_with(function->name, "__device_stub_")
           || text_starts_with(function->name, "__wrapper__device_stub_");
}

/* The function that the program's author would look for: in a script, the script's own. */
static const char *caller_of(const struct catalog *catalog, const struct charged_call *calls,
                             uint32_t stack, const char *kernel)
{
    const struct known_function *functions = catalog_functions(catalog);
    uint32_t call = calls[stack].own ?: calls[stack].charged;

    while (!calls[stack].own && calls[call].caller
           && is_launch_code(&functions[calls[call].function], kernel))
        call = calls[call].caller;
    return call ? functions[calls[call].function].name : NULL;
}

static int list_operation(struct catalog *catalog, const struct charged_call *calls,
                          const ProfileKernels__Operation *operation, launched_list *list)
{
    struct launched rest = {.name = catalog_text(catalog, operation->name),
                            .caller = catalog_text(catalog, NAME_UNKNOWN_CALLER),
                            .kind = kind_of(operation),
                            .calls = (double)operation->count,
                            .bytes = (double)operation->bytes};
    uint64_t rest_ns = operation->time_ns;

    for (size_t i = 0; i < operation->n_calls; i++) {
        const char *caller = caller_of(catalog, calls, operation->calls[i], rest.name);
        struct launched part = {rest.name, caller, rest.kind,
                                .seconds = (double)operation->call_ns[i] / 1e9};

        if (caller && vector_push(list, part) < 0)
            return -1;
        rest_ns -= caller ? operation->call_ns[i] : 0;
    }
    rest.seconds = (double)rest_ns / 1e9;
    return vector_push(list, rest);
}

static int order_by_kernel(const struct launched *a, const struct launched *b)
{
    return a->name == b->name ? ORDER(a->kind, b->kind) : strcmp(a->name, b->name);
}

static int order_by_caller(const void *left, const void *right)
{
    const struct launched *a = left;
    const struct launched *b = right;

    return order_by_kernel(a, b) ?: strcmp(a->caller, b->caller);
}

static void add_figures(struct launched *sum, const struct launched *part)
{
    sum->calls += part->calls;
    sum->seconds += part->seconds;
    sum->bytes += part->bytes;
}

/* Leaves one for each kernel and caller. Returns how many. */
static size_t fold_by_caller(struct launched *list, size_t count)
{
    size_t kept = 0;

    if (count > 0)
        qsort(list, count, sizeof *list, order_by_caller);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && order_by_caller(&list[kept - 1], &list[i]) == 0)
            add_figures(&list[kept - 1], &list[i]);
        else
            list[kept++] = list[i];
    }
    return kept;
}

static int keep(struct analysis *analysis, const struct digestion *digestion,
                const ProfileKernels *message, launched_list *list)
{
    struct traced_process *traced;
    size_t count;

    for (size_t i = 0; i < message->n_operations; i++) {
        if (list_operation(analysis->catalog, digestion->calls, message->operations[i], list) < 0)
            return -1;
    }
    count = fold_by_caller(list->items, list->count);
    traced = arena_array(&analysis->arena, 1, sizeof *traced + count * sizeof *list->items);
    if (!traced)
        return -1;
    *traced = (struct traced_process){message->state, message->code, (double)message->dropped,
                                      (double)message->unreported, count};
    for (size_t i = 0; i < count; i++)
        traced->launched[i] = list->items[i];
    *data_of(digestion->record) = traced;
    return 0;
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    ProfileKernels *message = kernels_unpack(digestion->process);
    launched_list list = {0};
    int result;

    if (!message)
        return has_kernels(digestion->process) ? -1 : 0;
    result = keep(analysis, digestion, message, &list);
    vector_release(&list);
    extension_destroy(message);
    return result;
}

static int order_by_rank(const void *left, const void *right)
{
    const struct launched *a = left;
    const struct launched *b = right;

    return order_by_kernel(a, b) ?: ORDER(a->place, b->place);
}

static int order_by_seconds(const void *left, const void *right)
{
    const struct launched *a = left;
    const struct launched *b = right;

    return ORDER(b->seconds, a->seconds) ?: strcmp(a->caller, b->caller);
}

static int order_rows(const void *left, const void *right)
{
    const struct kernel_row *a = left;
    const struct kernel_row *b = right;

    return ORDER(b->time_s.mean, a->time_s.mean) ?: strcmp(a->name, b->name);
}

/* `parts` are one kernel's, by rank. `ranks` has the numbers of those that were traced. */
static struct kernel_row merge_kernel(struct launched *parts, size_t count, const uint32_t *ranks,
                                      size_t traced)
{
    struct kernel_row row = {.name = parts->name, .kind = parts->kind};
    struct tally calls = {0};
    struct tally time = {0};
    size_t next = 0;

    for (size_t place = 0; place < traced; place++) {
        struct launched sum = {0};

        for (; next < count && parts[next].place == place; next++)
            add_figures(&sum, &parts[next]);
        tally_add(&calls, sum.calls, ranks[place]);
        tally_add(&time, sum.seconds, ranks[place]);
        row.bytes += sum.bytes;
    }
    row.calls = tally_spread(&calls, traced);
    row.time_s = tally_spread(&time, traced);
    count = fold_by_caller(parts, count);
    qsort(parts, count, sizeof *parts, order_by_seconds);
    for (size_t i = 0; i < count && i < KERNEL_CALLERS_KEPT; i++)
        row.callers[i] = (struct kernel_caller){parts[i].caller, parts[i].seconds};
    return row;
}

static int merge_rows(struct arena *arena, struct launched *all, size_t count,
                      const uint32_t *ranks, struct kernels *kernels)
{
    size_t names = 0;

    qsort(all, count, sizeof *all, order_by_rank);
    for (size_t i = 0; i < count; i++)
        names += i == 0 || order_by_kernel(&all[i - 1], &all[i]) != 0;
    kernels->rows = arena_array(arena, names, sizeof *kernels->rows);
    if (!kernels->rows)
        return -1;
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct kernel_row *row = &kernels->rows[kernels->count++];

        while (end < count && order_by_kernel(&all[first], &all[end]) == 0)
            end++;
        *row = merge_kernel(all + first, end - first, ranks, kernels->ranks_traced);
        kernels->work_s[row->kind] += row->time_s.mean;
    }
    qsort(kernels->rows, names, sizeof *kernels->rows, order_rows);
    return 0;
}

/* One that has only loaded a GPU's library, as any script that imports PyTorch, is no trouble while
 * others were traced. */
static void note_state(struct kernels *kernels, const struct process_record *process)
{
    const struct traced_process *traced = *data_of(process);

    kernels->asked |=
        traced || (*process->gpu_library && mode_text_has(process->node->upload.mode, MODE_GPU));
    if (!traced)
        return;
    kernels->dropped += traced->dropped;
    kernels->unreported += traced->unreported;
    if (traced->state != PROFILE_KERNELS__STATE__TRACING && !kernels->trouble) {
        kernels->trouble = traced->state;
        kernels->code = traced->code;
    }
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct kernels *kernels = run->sections[SECTION_KERNELS];
    VECTOR(uint32_t) ranks = {0};
    launched_list all = {0};
    int result = 0;

    for (size_t member = 0; member < run->ranks_reported; member++) {
        const struct traced_process *traced = *data_of(run->processes[member]);

        note_state(kernels, run->processes[member]);
        if (!traced || (traced->state != PROFILE_KERNELS__STATE__TRACING && traced->count == 0))
            continue;
        for (size_t i = 0; i < traced->count; i++) {
            struct launched part = traced->launched[i];

            part.place = kernels->ranks_traced;
            result |= vector_push(&all, part);
        }
        result |= vector_push(&ranks, run->rank_rows[member].rank);
        kernels->ranks_traced++;
    }
    if (result == 0 && all.count > 0)
        result = merge_rows(&analysis->arena, all.items, all.count, ranks.items, kernels);
    vector_release(&ranks);
    vector_release(&all);
    return result;
}

const struct section kernels_section = {
    .name = "kernels",
    .extension = &profile_kernels__descriptor,
    .process_size = sizeof(struct traced_process *),
    .run_size = sizeof(struct kernels),
    .is_sound = is_sound,
    .digest = digest,
    .merge = merge,
    .to_json = kernels_to_json,
    .text = &kernels_text,
};
