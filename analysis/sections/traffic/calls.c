/* Merges the MPI calls that mode full counted in a run's ranks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/sections/traffic/records.h"
#include "common/base/text.h"

const struct call_record *process_call(const struct process_traffic *counted, const char *name)
{
    for (size_t i = 0; i < counted->call_count; i++) {
        if (counted->calls[i].name == name)
            return &counted->calls[i];
    }
    return NULL;
}

static enum not_counted judge_counting(const struct run *run)
{
    enum not_counted reason = NOT_COUNTED_UNSEEN;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_traffic *counted = process_traffic_of(run->processes[i]);

        if (counted && counted->incomplete)
            reason = NOT_COUNTED_NO_ROOM;
        else if (counted && counted->mpi == MPI_COUNTING__UNRECOGNISED)
            reason = NOT_COUNTED_UNRECOGNISED;
        else if (counted && counted->mpi == MPI_COUNTING__BYPASSED)
            reason = NOT_COUNTED_BYPASSED;
        else if (counted && counted->mpi == MPI_COUNTING__EXACT)
            return NOT_COUNTED_NO;
    }
    return reason;
}

static size_t add_name(const char *names[LIMIT_MPI_CALLS], size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (names[i] == name)
            return count;
    }
    if (count < LIMIT_MPI_CALLS)
        names[count++] = name;
    return count;
}

static size_t list_names(const struct run *run, const char *names[LIMIT_MPI_CALLS])
{
    size_t count = 0;

    for (size_t rank = 0; rank < run->ranks_reported; rank++) {
        const struct process_record *process = run->processes[rank];

        for (size_t i = 0;
             process_counts_mpi(process) && i < process_traffic_of(process)->call_count; i++)
            count = add_name(names, count, process_traffic_of(process)->calls[i].name);
    }
    return count;
}

static struct call_share take_share(const struct process_record *process, struct mpi_call_row *row)
{
    const struct call_record *call;

    if (!process_counts_mpi(process))
        return (struct call_share){NAN, NAN, NAN};
    if (!(call = process_call(process_traffic_of(process), row->name)))
        return (struct call_share){0, 0, 0};
    row->sends |= call->sends;
    for (size_t i = 0; i < call->size_count; i++)
        row->sizes[i] += (double)call->sizes[i];
    return call->share;
}

/* If one rank's bytes are not known, no figure that would leave them out is given. */
static void withhold_bytes(struct mpi_call_row *row, size_t ranks)
{
    row->bytes = tally_spread(&(struct tally){0}, 0);
    memset(row->sizes, 0, sizeof row->sizes);
    for (size_t i = 0; i < ranks; i++)
        row->by_rank[i].bytes = NAN;
}

static void merge_call(const struct run *run, struct mpi_call_row *row)
{
    struct tally calls = {0};
    struct tally time = {0};
    struct tally bytes = {0};

    for (size_t i = 0; i < run->ranks_reported; i++) {
        row->by_rank[i] = take_share(run->processes[i], row);
        if (isnan(row->by_rank[i].calls))
            continue;
        tally_add(&calls, row->by_rank[i].calls, run->rank_rows[i].rank);
        tally_add(&time, row->by_rank[i].time_s, run->rank_rows[i].rank);
        tally_add(&bytes, row->by_rank[i].bytes, run->rank_rows[i].rank);
    }
    row->calls = tally_spread(&calls, calls.count);
    row->time_s = tally_spread(&time, time.count);
    row->bytes = tally_spread(&bytes, bytes.count);
    row->total_calls = calls.sum;
    row->total_bytes = bytes.sum;
    if (isnan(bytes.sum))
        withhold_bytes(row, run->ranks_reported);
}

static int order_calls(const void *left, const void *right)
{
    const struct mpi_call_row *a = left;
    const struct mpi_call_row *b = right;

    return ORDER(b->time_s.mean, a->time_s.mean) ?: strcmp(a->name, b->name);
}

static int merge_calls(struct analysis *analysis, const struct run *run,
                       struct mpi_traffic *traffic)
{
    const char *names[LIMIT_MPI_CALLS];
    size_t count = list_names(run, names);

    if (!(traffic->calls = arena_array(&analysis->arena, count, sizeof *traffic->calls)))
        return -1;
    for (size_t i = 0; i < count; i++) {
        struct mpi_call_row *row = &traffic->calls[i];

        row->name = names[i];
        if (!(row->by_rank =
                  arena_array(&analysis->arena, run->ranks_reported, sizeof *row->by_rank)))
            return -1;
        merge_call(run, row);
        if (waits_estimate(run, row) < 0)
            return -1;
    }
    traffic->call_count = count;
    qsort(traffic->calls, count, sizeof *traffic->calls, order_calls);
    return 0;
}

static struct function_row unsampled_row(struct analysis *analysis, const struct run *run,
                                         const char *name)
{
    const char *library = catalog_text(analysis->catalog, text_file_name(run->mpi_library));
    enum group group = rules_function_group(analysis->rules, name, library);
    uint32_t rank = run->rank_rows[0].rank;
    struct spread zero = {.min_rank = rank, .max_rank = rank};

    return (struct function_row){.name = name,
                                 .library = library,
                                 .group = group == GROUP_USER ? GROUP_MPI : group,
                                 .self_s = zero,
                                 .total_s = zero};
}

/* A call that no sample met gets a row too. If a Fortran binding's library has a function of the
 * same name, only the heavier of the two has the counts. */
static int attach_to_functions(struct analysis *analysis, struct run *run)
{
    const struct mpi_traffic *traffic = traffic_of(run)->mpi;
    struct function_row *rows =
        arena_array(&analysis->arena, run->function_count + traffic->call_count, sizeof *rows);

    if (!rows)
        return -1;
    memcpy(rows, run->functions, run->function_count * sizeof *rows);
    run->functions = rows;
    for (size_t call = 0; call < traffic->call_count; call++) {
        size_t i = 0;

        while (i < run->function_count && strcmp(rows[i].name, traffic->calls[call].name) != 0)
            i++;
        if (i == run->function_count)
            rows[run->function_count++] = unsampled_row(analysis, run, traffic->calls[call].name);
        rows[i].calls = &traffic->calls[call].calls;
    }
    return 0;
}

int calls_merge(struct analysis *analysis, struct run *run)
{
    struct traffic *section = run->sections[SECTION_TRAFFIC];
    enum not_counted not_counted = judge_counting(run);
    struct mpi_traffic *traffic;

    run->uses_mpi |= not_counted == NOT_COUNTED_NO || not_counted == NOT_COUNTED_BYPASSED;
    if (!run->uses_mpi && not_counted != NOT_COUNTED_UNRECOGNISED)
        return 0;
    if (!(traffic = arena_array(&analysis->arena, 1, sizeof *traffic)))
        return -1;
    section->mpi = traffic;
    traffic->not_counted = not_counted;
    if (not_counted)
        return 0;
    for (size_t i = 0; i < run->ranks_reported; i++)
        traffic->ranks_counted += process_counts_mpi(run->processes[i]);
    if (merge_calls(analysis, run, traffic) < 0
        || matrix_merge(analysis, run, &traffic->matrix) < 0)
        return -1;
    return attach_to_functions(analysis, run);
}
