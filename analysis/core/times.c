/* Adds up one process's time by function and by group. Sums are whole microseconds, so they do not
 * depend on the order of the calls. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/records.h"
#include "common/base/bounds.h"

struct entry {
    uint32_t function;
    uint32_t last_stack; /* that added to total_us: recursion counts once */
    uint64_t cpu_us;
    uint64_t blocked_us;
    uint64_t total_us;
    uint64_t other_threads_cpu_us;
};

struct ledger {
    const struct charged_call *calls;
    const struct known_function *functions;
    uint32_t *places;      /* by function: its index in entries, plus one */
    struct buffer entries; /* of struct entry */
    struct entry spare;    /* takes the sums once memory has run out */
    bool failed;
};

static struct entry *entries_of(const struct ledger *ledger, size_t *count)
{
    *count = ledger->entries.size / sizeof(struct entry);
    return (struct entry *)ledger->entries.data;
}

/* Valid until the next call. */
static struct entry *entry_for(struct ledger *ledger, uint32_t function)
{
    if (!ledger->places[function]) {
        struct entry fresh = {.function = function};

        if (buffer_append(&ledger->entries, &fresh, sizeof fresh) < 0) {
            ledger->failed = true;
            return &ledger->spare;
        }
        ledger->places[function] = ledger->entries.size / sizeof fresh;
    }
    return (struct entry *)ledger->entries.data + ledger->places[function] - 1;
}

static void add_stack(struct ledger *ledger, uint32_t stack, uint64_t cpu_us, uint64_t blocked_us)
{
    uint32_t call = ledger->calls[stack].charged;
    struct entry *entry = entry_for(ledger, ledger->calls[call].function);

    entry->cpu_us += cpu_us;
    entry->blocked_us += blocked_us;
    for (; call; call = ledger->calls[call].caller) {
        entry = entry_for(ledger, ledger->calls[call].function);
        if (entry->last_stack != stack)
            entry->total_us += cpu_us + blocked_us;
        entry->last_stack = stack;
    }
}

static void add_unplaced(struct ledger *ledger, uint32_t function, uint64_t us)
{
    struct entry *entry;

    if (us == 0)
        return;
    entry = entry_for(ledger, function);
    entry->total_us += us;
    if (function == FUNCTION_UNPLACED_CPU)
        entry->cpu_us += us;
    else
        entry->blocked_us += us;
}

static void add_main_thread(struct ledger *ledger, const ProfileThread *thread)
{
    uint64_t core_wait_us = thread->core_wait_known ? thread->core_wait_us : 0;
    uint64_t cpu_left_us = thread->cpu_us;
    uint64_t blocked_left_us = excess(thread->wall_us, thread->cpu_us + core_wait_us);
    uint32_t stack = 0;

    for (size_t i = 0; i < thread->n_call_step; i++) {
        stack += thread->call_step[i];
        if (!ledger->calls[stack].charged
            || thread->call_cpu_us[i] + thread->call_blocked_us[i] == 0)
            continue;
        add_stack(ledger, stack, thread->call_cpu_us[i], thread->call_blocked_us[i]);
        cpu_left_us = excess(cpu_left_us, thread->call_cpu_us[i]);
        blocked_left_us = excess(blocked_left_us, thread->call_blocked_us[i]);
    }
    add_unplaced(ledger, FUNCTION_UNPLACED_CPU, cpu_left_us);
    add_unplaced(ledger,
                 thread->core_wait_known ? FUNCTION_UNPLACED_BLOCKED : FUNCTION_UNPLACED_OFF_CPU,
                 blocked_left_us);
}

static void add_other_thread(struct ledger *ledger, const ProfileThread *thread)
{
    uint64_t cpu_left_us = thread->cpu_us;
    uint32_t stack = 0;

    for (size_t i = 0; i < thread->n_call_step; i++) {
        uint32_t call;

        stack += thread->call_step[i];
        call = ledger->calls[stack].charged;
        if (!call || thread->call_cpu_us[i] == 0)
            continue;
        entry_for(ledger, ledger->calls[call].function)->other_threads_cpu_us +=
            thread->call_cpu_us[i];
        cpu_left_us = excess(cpu_left_us, thread->call_cpu_us[i]);
    }
    if (cpu_left_us > 0)
        entry_for(ledger, FUNCTION_UNPLACED_CPU)->other_threads_cpu_us += cpu_left_us;
}

static void sum_groups(const struct ledger *ledger, struct process_record *record)
{
    uint64_t cpu_us[GROUP_COUNT] = {0};
    uint64_t blocked_us[GROUP_COUNT] = {0};
    size_t count;
    const struct entry *entries = entries_of(ledger, &count);

    for (size_t i = 0; i < count; i++) {
        enum group group = ledger->functions[entries[i].function].group;

        cpu_us[group] += entries[i].cpu_us;
        blocked_us[group] += entries[i].blocked_us;
    }
    for (int group = 0; group < GROUP_COUNT; group++) {
        record->group_s[group] = seconds_of(cpu_us[group] + blocked_us[group]);
        record->row.blocked_s += seconds_of(blocked_us[group]);
        if (group != GROUP_MPI && group != GROUP_IO) {
            record->row.compute_s += seconds_of(cpu_us[group]);
            record->row.idle_s += seconds_of(blocked_us[group]);
        }
    }
    record->row.mpi_s = record->group_s[GROUP_MPI];
    record->row.io_s = record->group_s[GROUP_IO];
}

/* The entry of `group` with the most self time; with GROUP_COUNT, of any group. */
static const struct entry *heaviest_entry(const struct ledger *ledger, enum group group)
{
    const struct entry *heaviest = NULL;
    uint64_t most_us = 0;
    size_t count;
    const struct entry *entries = entries_of(ledger, &count);

    for (size_t i = 0; i < count; i++) {
        uint64_t self_us = entries[i].cpu_us + entries[i].blocked_us;

        if (self_us > most_us
            && (group == GROUP_COUNT || ledger->functions[entries[i].function].group == group)) {
            heaviest = &entries[i];
            most_us = self_us;
        }
    }
    return heaviest;
}

static int keep_times(const struct ledger *ledger, struct arena *arena,
                      struct process_record *record)
{
    const struct entry *entries = entries_of(ledger, &record->time_count);

    record->times = arena_array(arena, record->time_count, sizeof *record->times);
    if (!record->times)
        return -1;
    for (size_t i = 0; i < record->time_count; i++) {
        record->times[i] = (struct function_time){
            .function = entries[i].function,
            .self_s = (float)seconds_of(entries[i].cpu_us + entries[i].blocked_us),
            .total_s = (float)seconds_of(entries[i].total_us),
            .blocked_s = (float)seconds_of(entries[i].blocked_us),
            .other_threads_cpu_s = (float)seconds_of(entries[i].other_threads_cpu_us),
        };
    }
    return 0;
}

static void ledger_clear(struct ledger *ledger)
{
    size_t count;
    const struct entry *entries = entries_of(ledger, &count);

    for (size_t i = 0; i < count; i++)
        ledger->places[entries[i].function] = 0;
    buffer_release(&ledger->entries);
}

/* Refills the ledger with the time of one function, by the function that called it. */
static void tally_callers(struct ledger *ledger, const ProfileThread *thread, uint32_t function)
{
    uint32_t stack = 0;

    ledger_clear(ledger);
    for (size_t i = 0; i < thread->n_call_step; i++) {
        const struct charged_call *call;
        struct entry *entry;

        stack += thread->call_step[i];
        call = &ledger->calls[ledger->calls[stack].charged];
        if (call->function != function || !call->caller)
            continue;
        entry = entry_for(ledger, ledger->calls[call->caller].function);
        entry->cpu_us += thread->call_cpu_us[i];
        entry->blocked_us += thread->call_blocked_us[i];
    }
}

static void find_mpi_call(struct ledger *ledger, const ProfileThread *thread, struct rank_row *row)
{
    const struct entry *entry = heaviest_entry(ledger, GROUP_MPI);

    if (!entry)
        return;
    row->mpi_call = ledger->functions[entry->function].name;
    tally_callers(ledger, thread, entry->function);
    entry = heaviest_entry(ledger, GROUP_COUNT);
    /* The interpreter's frames say nothing about where a script made the call. */
    if (entry && ledger->functions[entry->function].group != GROUP_PYTHON)
        row->mpi_caller = ledger->functions[entry->function].name;
}

int times_of_process(struct analysis *analysis, const ProfileProcess *process,
                     const struct charged_call *calls, struct process_record *record)
{
    const ProfileThread *main_thread = process->n_threads ? process->threads[0] : NULL;
    struct ledger ledger = {
        .calls = calls,
        .functions = catalog_functions(analysis->catalog),
        .places = analysis_scratch(analysis),
    };

    if (!ledger.places)
        return -1;
    if (main_thread) {
        add_main_thread(&ledger, main_thread);
        for (size_t i = 1; i < process->n_threads; i++)
            add_other_thread(&ledger, process->threads[i]);
        sum_groups(&ledger, record);
        ledger.failed |= keep_times(&ledger, &analysis->arena, record) < 0;
        find_mpi_call(&ledger, main_thread, &record->row);
        ledger_clear(&ledger);
    }
    if (main_thread && main_thread->core_wait_known) {
        record->row.core_wait_s = seconds_of(main_thread->core_wait_us);
    } else {
        record->row.core_wait_s = NAN;
        record->row.blocked_s = NAN;
    }
    return ledger.failed ? -1 : 0;
}
