/* Adds up one process's time by function and by group. Sums are whole microseconds, so they do not
 * depend on the order of the calls. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/records.h"
#include "common/base/bounds.h"
#include "common/format/metrics.h"

struct entry {
    uint32_t function;
    uint64_t cpu_us;
    uint64_t blocked_us;
    uint64_t total_us;
    uint64_t thread_cpu_us[2]; /* as measured: the main thread's, and the others' */
};

/* A call on the stacks of the process at hand. Such calls are listed before their callers. */
struct open_call {
    uint64_t us;
    uint32_t next;
    bool listed;
};

struct sums {
    const struct charged_call *calls;
    const struct known_function *functions;
    uint32_t *places; /* by function: its index in entries, plus one */
    VECTOR(struct entry) entries;
    struct entry spare;     /* takes the sums once memory has run out */
    struct open_call *open; /* by call */
    uint32_t first_open;
    bool failed;
};

static struct entry *add_entry(struct sums *sums, uint32_t function)
{
    if (vector_push(&sums->entries, (struct entry){.function = function}) < 0) {
        sums->failed = true;
        return &sums->spare;
    }
    sums->places[function] = sums->entries.count;
    return &sums->entries.items[sums->entries.count - 1];
}

/* Valid until the next call. */
static inline struct entry *entry_for(struct sums *sums, uint32_t function)
{
    uint32_t place = sums->places[function];

    return place ? &sums->entries.items[place - 1] : add_entry(sums, function);
}

static void list_calls(struct sums *sums, uint32_t innermost)
{
    uint32_t outermost = innermost;

    for (uint32_t call = innermost; call && !sums->open[call].listed;
         call = sums->calls[call].caller) {
        entry_for(sums, sums->calls[call].function);
        sums->open[call] = (struct open_call){.next = sums->calls[call].caller, .listed = true};
        outermost = call;
    }
    sums->open[outermost].next = sums->first_open;
    sums->first_open = innermost;
}

static void add_stack(struct sums *sums, uint32_t stack, uint64_t cpu_us, uint64_t blocked_us)
{
    uint32_t call = sums->calls[stack].charged;
    struct entry *entry = entry_for(sums, sums->calls[call].function);

    entry->cpu_us += cpu_us;
    entry->blocked_us += blocked_us;
    if (!sums->open[call].listed)
        list_calls(sums, call);
    sums->open[call].us += cpu_us + blocked_us;
}

/* Passes each call's time on to its caller. In a function's total, recursion counts once. */
static void close_calls(struct sums *sums)
{
    while (sums->first_open) {
        const struct charged_call *call = &sums->calls[sums->first_open];
        struct open_call open = sums->open[sums->first_open];

        if (!call->reentry)
            entry_for(sums, call->function)->total_us += open.us;
        sums->open[call->caller].us += open.us;
        sums->open[sums->first_open].listed = false;
        sums->first_open = open.next;
    }
}

static void add_unplaced(struct sums *sums, uint32_t function, uint64_t us)
{
    struct entry *entry;

    if (us == 0)
        return;
    entry = entry_for(sums, function);
    entry->total_us += us;
    if (function == FUNCTION_UNPLACED_CPU)
        entry->cpu_us += us;
    else
        entry->blocked_us += us;
}

static struct entry *entry_of_stack(struct sums *sums, uint32_t stack)
{
    return entry_for(sums, sums->calls[sums->calls[stack].charged].function);
}

/* What the thread's samples leave of its measured time. */
static struct sample unplaced_of(const struct sums *sums, const ProfileThread *thread)
{
    struct sample left = {0};

    left.values[METRIC_CPU] = thread->cpu_us;
    left.values[METRIC_BLOCKED] = thread_blocked_us(thread);
    for_each_sample(sample, thread) {
        for (enum metric metric = 0; sums->calls[sample.call].charged && metric < METRIC_COUNT;
             metric++)
            left.values[metric] = excess(left.values[metric], sample.values[metric]);
    }
    return left;
}

static void add_rank_time(struct sums *sums, const struct threads_view *view,
                          const struct delegation *delegation, size_t index, struct sample unplaced)
{
    const ProfileThread *thread = view->process->threads[index];
    struct sample left = delegation_weigh(delegation, view, index, unplaced);

    for_each_sample(measured, thread) {
        struct sample sample = delegation_weigh(delegation, view, index, measured);

        if (sums->calls[sample.call].charged && sample_wall_us(&sample) > 0)
            add_stack(sums, sample.call, sample.values[METRIC_CPU], sample.values[METRIC_BLOCKED]);
    }
    add_unplaced(sums, FUNCTION_UNPLACED_CPU, left.values[METRIC_CPU]);
    add_unplaced(sums,
                 thread->core_wait_known ? FUNCTION_UNPLACED_BLOCKED : FUNCTION_UNPLACED_OFF_CPU,
                 left.values[METRIC_BLOCKED]);
}

static void add_cpu_time(struct sums *sums, const ProfileThread *thread, bool is_main,
                         uint64_t unplaced_us)
{
    for_each_sample(sample, thread) {
        if (sums->calls[sample.call].charged && sample.values[METRIC_CPU] > 0)
            entry_of_stack(sums, sample.call)->thread_cpu_us[!is_main] += sample.values[METRIC_CPU];
    }
    if (unplaced_us > 0)
        entry_for(sums, FUNCTION_UNPLACED_CPU)->thread_cpu_us[!is_main] += unplaced_us;
}

static void sum_groups(const struct sums *sums, struct process_record *record)
{
    uint64_t cpu_us[GROUP_COUNT] = {0};
    uint64_t blocked_us[GROUP_COUNT] = {0};
    const struct entry *entries = sums->entries.items;

    for (size_t i = 0; i < sums->entries.count; i++) {
        const struct known_function *function = &sums->functions[entries[i].function];
        enum group group = function->group;

        if (activity_of(group, true) == ACTIVITY_BLOCKED && !function->sleeps)
            record->row.waiting_s += seconds_of(entries[i].blocked_us);
        cpu_us[group] += entries[i].cpu_us;
        blocked_us[group] += entries[i].blocked_us;
    }
    for (enum group group = 0; group < GROUP_COUNT; group++) {
        enum activity on_cpu = activity_of(group, false);
        enum activity off_cpu = activity_of(group, true);
        double seconds = seconds_of(cpu_us[group] + blocked_us[group]);

        record->group_s[group] = (float)seconds;
        record->row.blocked_s += seconds_of(blocked_us[group]);
        if (on_cpu == off_cpu) {
            record->row.activity_s[on_cpu] += seconds;
        } else {
            record->row.activity_s[on_cpu] += seconds_of(cpu_us[group]);
            record->row.activity_s[off_cpu] += seconds_of(blocked_us[group]);
        }
    }
}

/* The entry of `group` with the most self time; with GROUP_COUNT, of any group. */
static const struct entry *heaviest_entry(const struct sums *sums, enum group group)
{
    const struct entry *heaviest = NULL;
    uint64_t most_us = 0;
    const struct entry *entries = sums->entries.items;

    for (size_t i = 0; i < sums->entries.count; i++) {
        uint64_t self_us = entries[i].cpu_us + entries[i].blocked_us;

        if (self_us > most_us
            && (group == GROUP_COUNT || sums->functions[entries[i].function].group == group)) {
            heaviest = &entries[i];
            most_us = self_us;
        }
    }
    return heaviest;
}

static int keep_rests(const struct sums *sums, struct arena *arena, struct process_record *record)
{
    const struct entry *entries = sums->entries.items;

    for (size_t i = 0; i < sums->entries.count; i++) {
        if (entries[i].blocked_us == 0 && entries[i].thread_cpu_us[1] == 0)
            continue;
        if (!record->rests)
            record->rests = arena_array(arena, sums->entries.count, sizeof *record->rests);
        if (!record->rests)
            return -1;
        record->rests[i] = (struct function_rest){(float)seconds_of(entries[i].blocked_us),
                                                  (float)seconds_of(entries[i].thread_cpu_us[1])};
    }
    return 0;
}

static bool has_callees(const struct entry *entry)
{
    return entry->total_us != entry->cpu_us + entry->blocked_us;
}

static int pack_times(const struct sums *sums, struct arena *arena, struct function_times *times)
{
    const struct entry *entries = sums->entries.items;
    size_t code_count = 0;
    size_t seconds_count = 0;
    uint16_t *code;
    float *seconds;

    for (size_t i = 0; i < sums->entries.count; i++) {
        code_count += function_code_count(entries[i].function);
        seconds_count += 1 + has_callees(&entries[i]);
    }
    code = arena_array(arena, code_count, sizeof *code);
    seconds = arena_array(arena, seconds_count, sizeof *seconds);
    if (!code || !seconds)
        return -1;
    *times = (struct function_times){code, seconds, (uint32_t)sums->entries.count};
    for (const struct entry *entry = entries; entry < entries + times->count; entry++) {
        code = function_code_write(code, entry->function, has_callees(entry));
        *seconds++ = (float)seconds_of(entry->cpu_us + entry->blocked_us);
        if (has_callees(entry))
            *seconds++ = (float)seconds_of(entry->total_us);
    }
    return 0;
}

static int keep_times(const struct sums *sums, struct arena *arena, struct process_record *record)
{
    const struct entry *entries = sums->entries.items;

    if (pack_times(sums, arena, &record->times) < 0 || keep_rests(sums, arena, record) < 0)
        return -1;
    if (record->delegation.worker_weight == 0)
        return 0;
    record->main_cpu_s = arena_array(arena, sums->entries.count, sizeof *record->main_cpu_s);
    for (size_t i = 0; record->main_cpu_s && i < sums->entries.count; i++)
        record->main_cpu_s[i] = (float)seconds_of(entries[i].thread_cpu_us[0]);
    return record->main_cpu_s ? 0 : -1;
}

static void sums_clear(struct sums *sums)
{
    const struct entry *entries = sums->entries.items;

    for (size_t i = 0; i < sums->entries.count; i++)
        sums->places[entries[i].function] = 0;
    sums->entries.count = 0;
}

/* Refills the sums with the rank's time in one function, by the function that called it. */
static void tally_callers(struct sums *sums, const struct threads_view *view,
                          const struct delegation *delegation, uint32_t function)
{
    sums_clear(sums);
    for (size_t i = 0; i < view->process->n_threads; i++) {
        if (!delegation_counts_thread(delegation, view->process, i))
            continue;
        for_each_sample(measured, view->process->threads[i]) {
            const struct charged_call *call = &sums->calls[sums->calls[measured.call].charged];
            struct sample sample = delegation_weigh(delegation, view, i, measured);

            if (call->function == function && call->caller)
                entry_for(sums, sums->calls[call->caller].function)->cpu_us +=
                    sample_wall_us(&sample);
        }
    }
}

static void find_mpi_call(struct sums *sums, const struct threads_view *view,
                          struct process_record *record)
{
    const struct entry *entry = heaviest_entry(sums, GROUP_MPI);

    if (!entry)
        return;
    record->row.mpi_call = sums->functions[entry->function].name;
    tally_callers(sums, view, &record->delegation, entry->function);
    entry = heaviest_entry(sums, GROUP_COUNT);
    /* The interpreter's frames say nothing about where a script made the call. */
    if (entry
        && !is_interpreter(sums->functions[entry->function].group,
                           sums->functions[entry->function].origin))
        record->row.mpi_caller = sums->functions[entry->function].name;
}

static void add_threads(struct sums *sums, const struct threads_view *view,
                        struct process_record *record)
{
    for (size_t i = 0; i < view->process->n_threads; i++) {
        const ProfileThread *thread = view->process->threads[i];
        struct sample unplaced = unplaced_of(sums, thread);

        if (delegation_counts_thread(&record->delegation, view->process, i)) {
            add_rank_time(sums, view, &record->delegation, i, unplaced);
            record->rank_samples += thread->samples + (i == 0 ? thread->blocked_samples : 0);
        }
        if (i > 0 || record->delegation.worker_weight > 0)
            add_cpu_time(sums, thread, i == 0, unplaced.values[METRIC_CPU]);
    }
    close_calls(sums);
}

static void time_process(struct sums *sums, struct arena *arena, const ProfileProcess *process,
                         struct process_record *record)
{
    const ProfileThread *main_thread = process->n_threads ? process->threads[0] : NULL;
    struct threads_view view = {process, sums->calls, sums->functions};

    if (main_thread) {
        if (record->node->tells_kin)
            record->delegation = delegation_of(&view);
        add_threads(sums, &view, record);
        sum_groups(sums, record);
        sums->failed |= keep_times(sums, arena, record) < 0;
        find_mpi_call(sums, &view, record);
        sums_clear(sums);
    }
    if (main_thread && main_thread->core_wait_known) {
        record->row.core_wait_s =
            seconds_of(main_thread->core_wait_us) + record->delegation.core_wait_s;
    } else {
        record->row.core_wait_s = NAN;
        record->row.blocked_s = NAN;
    }
}

int times_of_node(struct analysis *analysis, const struct node_digestion *digestion)
{
    const NodeProfile *profile = digestion->profile;
    struct sums sums = {
        .calls = digestion->calls,
        .functions = catalog_functions(analysis->catalog),
        .places = analysis_scratch(analysis),
        .open = calloc(profile->n_call_parent + 1, sizeof *sums.open),
    };

    sums.failed = !sums.places || !sums.open;
    for (size_t i = 0; !sums.failed && i < profile->n_processes; i++) {
        struct process_record *record = &digestion->node->processes[i];

        if (!record->plumbing)
            time_process(&sums, &analysis->arena, profile->processes[i], record);
    }
    vector_release(&sums.entries);
    free(sums.open);
    return sums.failed ? -1 : 0;
}
