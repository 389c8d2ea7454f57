/* Findings about time in libraries. Where no measurement can tell what a remedy
 * saves, the text says what is assumed. */
#include <math.h>
#include <string.h>

#include "analysis/findings/checks.h"
#include "analysis/sections/callers/callers.h"
#include "analysis/sections/formatting/formatting.h"
#include "analysis/sections/io/io.h"
#include "analysis/sections/libraries/libraries.h"
#include "analysis/sections/stops/stops.h"
#include "analysis/sections/threads/threads.h"
#include "common/base/text.h"

#define BLAS_MIN_SHARE 0.1
#define BLAS_UNTUNED_SHARE 0.8 /* of the time under the matrix routines */
#define BLAS_SPEEDUP 5
#define MPI_MIN_SHARE 0.3
#define IO_MIN_SHARE 0.3
#define SMALL_IO_BYTES 4096
#define SMALL_IO_MIN_CALLS 1000
#define USE_LOCAL_DISK "work on the node's own disk ($TMPDIR)."
#define HEAP_MIN_SHARE 0.2

/* A tuned library's dgemm only hands over to its kernels; the reference one has the loops in it. */
bool check_reference_blas(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct threads *threads = threads_of(run);
    double share = share_of(threads->reference_blas_cpu_s, run_sampled_cpu_s(run)) / 100;
    const struct function_row *call = NULL;

    if (!(share >= BLAS_MIN_SHARE)
        || threads->reference_blas_cpu_s < BLAS_UNTUNED_SHARE * threads->matrix_cpu_s)
        return false;
    for (size_t i = 0; i < run->function_count && !call; i++)
        call = run->functions[i].group == GROUP_BLAS ? &run->functions[i] : NULL;
    finding_say(finding, "%.0f%% of the CPU time is in the untuned reference BLAS", 100 * share);
    if (call)
        finding_say(finding, " (%.*s in %.*s)", NAME_BYTES, call->name, NAME_BYTES, call->library);
    finding_say(finding, ". Link OpenBLAS, BLIS or MKL, or put one first in LD_LIBRARY_PATH.");
    finding_save(finding, run, "A library five times as fast would save",
                 threads->reference_blas_cpu_s / run->working_threads * (1 - 1.0 / BLAS_SPEEDUP));
    return true;
}

static bool starts_or_ends_mpi(const char *name)
{
    return text_starts_with(name, "MPI_Init") || strcmp(name, "MPI_Finalize") == 0;
}

/* Returns the name of that call, or "" if there is none. */
static const char *name_heaviest_call(const struct run *run, enum group group,
                                      struct finding *finding)
{
    for (size_t i = 0; i < callers_of(run)->count; i++) {
        const struct call_row *call = &callers_of(run)->calls[i];

        if (call->group == group && !starts_or_ends_mpi(call->callee)) {
            finding_say(finding, ", most of all in %.*s", NAME_BYTES, call->callee);
            if (!call->from_interpreter)
                finding_say(finding, " (from %.*s)", NAME_BYTES, call->caller);
            return call->callee;
        }
    }
    return "";
}

double least_mpi_s(const struct run *run)
{
    double mpi_s = run->activity_s[ACTIVITY_MPI];

    for (size_t i = 0; i < run->ranks_reported; i++)
        mpi_s = fmin(mpi_s, run->rank_rows[i].activity_s[ACTIVITY_MPI]);
    for (size_t i = 0; i < run->function_count; i++) {
        if (starts_or_ends_mpi(run->functions[i].name))
            mpi_s -= run->functions[i].self_s.mean;
    }
    return mpi_s - coupled_wait_s(run);
}

/* The option is the launcher's: the job's other steps may need all of its tasks. */
static void say_fewer_ranks(const struct run *run, struct finding *finding)
{
    Launcher launcher = run->processes[0]->launcher;

    finding_say(finding, ". Try fewer ranks");
    if (launcher == LAUNCHER__SLURM && !run->next_coupled)
        finding_say(finding, " for this step (srun -n %u)", run->launch_size / 2);
    else if ((launcher == LAUNCHER__OPEN_MPI || launcher == LAUNCHER__PMI) && !run->next_coupled)
        finding_say(finding, " (mpirun -n %u)", run->launch_size / 2);
    finding_say(finding, ", or fewer and larger messages.");
}

bool check_mpi(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    double mpi_s = least_mpi_s(run);

    if (!(mpi_s > MPI_MIN_SHARE * run->time_s) || is_raised(assessment, FINDING_OVERSUBSCRIPTION)
        || run->launch_size < 2)
        return false;
    finding_say(finding, "Even the busiest rank spends %.0f%% of its time in MPI",
                100 * mpi_s / run->time_s);
    if (strcmp(name_heaviest_call(run, GROUP_MPI, finding), "MPI_Barrier") == 0)
        finding_say(finding, ". Even out the work between barriers, since ranks may take turns to "
                             "be late, or use fewer barriers.");
    else
        say_fewer_ranks(run, finding);
    finding_save_mean(finding, run, "Halving that time would save", mpi_s / 2);
    return true;
}

static double explained_import_io_s(const struct assessment *assessment)
{
    const struct function_row *row = function_named(assessment->run, NAME_IMPORTS_IO);

    return row && is_raised(assessment, FINDING_SLOW_IMPORTS) ? row->self_s.mean : 0;
}

bool check_io(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct kernel_io *io = kernel_io_of(run);
    /* No file system makes formatting faster. */
    double io_s =
        run->activity_s[ACTIVITY_IO] - formatting_of(run)->io_s - explained_import_io_s(assessment);
    /* The kernel's counts go on while sampling is stopped. */
    double call_bytes =
        stops_of(run)->stopped_s.max > 0 ? NAN : (io->read_bytes + io->written_bytes) / io->calls;

    /* A program that reads another one's output waits for that, and not for a file system. */
    if (!(io_s > IO_MIN_SHARE * run->time_s)
        || others_core_s(assessment->job, run)
               > 2 * threads_of(run)->runnable_core_s + io_s * run->ranks_reported / 2)
        return false;
    finding_say(finding, "%.0f%% of the time goes to I/O", 100 * io_s / run->time_s);
    if (is_raised(assessment, FINDING_FORMATTED_IO))
        finding_say(finding, ", apart from formatting");
    else
        name_heaviest_call(run, GROUP_IO, finding);
    if (formatting_of(run)->fortran_s > io_s / 2)
        finding_say(finding,
                    ". Most of it is CPU time in Fortran's runtime, not the file system's: "
                    "transfer whole arrays, with form='unformatted'.");
    else if (call_bytes < SMALL_IO_BYTES && io->calls >= SMALL_IO_MIN_CALLS)
        finding_say(finding, ". A call moves only %.0f bytes on average: use larger blocks, or %s",
                    call_bytes, USE_LOCAL_DISK);
    else
        finding_say(finding, ". Read and write less often, or %s", USE_LOCAL_DISK);
    finding_save_mean(finding, run, "Halving that time would save", io_s / 2);
    return true;
}

bool ran_in_library(const struct run *run, const char *part)
{
    for (size_t i = 0; i < libraries_of(run)->count; i++) {
        if (strstr(libraries_of(run)->rows[i].name, part))
            return true;
    }
    return false;
}

bool check_allocator(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    double heap_core_s = 0;

    for (size_t i = 0; i < run->function_count; i++) {
        if (run->functions[i].group == GROUP_HEAP
            && strcmp(run->functions[i].name, NAME_GARBAGE) != 0)
            heap_core_s += run->functions[i].all_threads_cpu_s;
    }
    if (!(heap_core_s > HEAP_MIN_SHARE * run_sampled_cpu_s(run)))
        return false;
    finding_say(finding, "%.0f%% of the CPU time goes to allocating and freeing memory",
                share_of(heap_core_s, run_sampled_cpu_s(run)));
    name_heaviest_call(run, GROUP_HEAP, finding);
    finding_say(finding, ". Reuse buffers%s.",
                ran_in_library(run, "malloc")
                    ? ""
                    : ", or try another allocator (LD_PRELOAD=libjemalloc.so.2)");
    finding_save(finding, run, "Halving that time would save",
                 heap_core_s / run->working_threads / 2);
    return true;
}
