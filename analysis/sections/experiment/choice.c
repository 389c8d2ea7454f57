#include "analysis/sections/experiment/choice.h"

#include <string.h>

#include "analysis/sections/outside/outside.h"
#include "common/base/text.h"

#define LEADING_SHARE 0.25 /* of MPI or of I/O */
#define WORTH_COUNTING_SHARE 0.1
#define WISHES_MAX 3
#define LIST_BYTES_MAX 56 /* so that the variable fits on a line */
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"

struct wish_list {
    struct phrase text;
    unsigned count;
};

static bool has_finding(const struct run *run, enum finding_kind kind)
{
    for (size_t i = 0; i < run->finding_count; i++) {
        if (run->findings[i].kind == kind)
            return true;
    }
    return false;
}

/* The group of SITEPROF_FUNCTIONS that would count it, or NULL. */
static const char *group_for(const struct function_row *row)
{
    if (row->group == GROUP_BLAS)
        return "blas";
    if (row->group == GROUP_PETSC)
        return "petsc";
    if (row->group == GROUP_FFT && (strstr(row->name, "fftw") || strstr(row->library, "fftw")))
        return "fftw";
    if (row->group == GROUP_IO && text_starts_with(row->library, "libhdf5"))
        return "hdf5";
    if (row->group == GROUP_IO && strstr(row->library, "netcdf"))
        return "netcdf";
    return NULL;
}

static double seconds_in_group(const struct run *run, const char *group)
{
    double seconds = 0;

    for (size_t i = 0; i < run->function_count; i++) {
        const char *its_group = group_for(&run->functions[i]);

        if (its_group && strcmp(its_group, group) == 0)
            seconds += run->functions[i].self_s.mean;
    }
    return seconds;
}

/* Without the arguments of templates, which SITEPROF_FUNCTIONS ignores. */
static struct phrase bare_name(const char *name)
{
    struct phrase bare = {""};
    size_t used = 0;
    int depth = 0;

    for (; *name && used < LIMIT_TEXT_BYTES; name++) {
        depth += *name == '<';
        if (depth == 0)
            bare.text[used++] = *name;
        depth -= *name == '>';
    }
    return bare;
}

/* The main program is called once. What a compiler made while it ran has no symbol. */
static bool is_countable(const struct function_row *row)
{
    struct phrase name = bare_name(row->name);

    return (row->group == GROUP_USER || row->group == GROUP_MATH || row->group == GROUP_HEAP)
           && row->origin == ORIGIN_NATIVE && *row->library && *name.text
           && !text_is_one_of(name.text, "main|MAIN__")
           && !name.text[strspn(name.text, NAME_LETTERS)];
}

static void add_wish(struct wish_list *list, const char *wish)
{
    if (list->count < WISHES_MAX && strlen(list->text.text) + strlen(wish) < LIST_BYTES_MAX
        && !strstr(phrase(",%s,", list->text.text).text, phrase(",%s,", wish).text))
        phrase_add(&list->text, "%s%s", list->count++ > 0 ? "," : "", wish);
}

static struct phrase choose_functions(const struct run *run, bool only_io)
{
    static const char *const groups[] = {"hdf5", "netcdf", "petsc", "blas", "fftw"};
    double least_s = WORTH_COUNTING_SHARE * run->time_s;
    struct wish_list list = {{""}, 0};

    for (size_t i = 0; i < (only_io ? 2 : sizeof groups / sizeof *groups); i++) {
        if (seconds_in_group(run, groups[i]) >= least_s)
            add_wish(&list, groups[i]);
    }
    for (size_t i = 0; !only_io && i < run->function_count; i++) {
        if (run->functions[i].self_s.mean >= least_s && is_countable(&run->functions[i]))
            add_wish(&list, bare_name(run->functions[i].name).text);
    }
    return list.text;
}

static struct experiment counts_of_functions(const struct run *run, bool only_io)
{
    struct phrase functions = choose_functions(run, only_io);

    if (!*functions.text)
        return (struct experiment){0};
    return (struct experiment){"counts", "To see whether the leading calls are many or slow",
                               functions};
}

static bool leads(const struct run *run, enum activity activity)
{
    return run->activity_s[activity] >= LEADING_SHARE * run->time_s;
}

static struct experiment for_time(const struct run *run)
{
    struct experiment of_io = counts_of_functions(run, true);

    if (has_finding(run, FINDING_RANK_IMBALANCE) || has_finding(run, FINDING_COUPLED_IMBALANCE))
        return (struct experiment){.mode = run->uses_mpi ? "full,trace" : "trace",
                                   .purpose = "To see when each rank works and for whom it waits"};
    if (leads(run, ACTIVITY_MPI))
        return (struct experiment){
            .mode = "full", .purpose = "To count MPI's calls and messages, by size and peer"};
    if (leads(run, ACTIVITY_IO) && of_io.mode)
        return of_io;
    if (leads(run, ACTIVITY_IO))
        return (struct experiment){.mode = "full",
                                   .purpose = "To count the reads and writes of each file"};
    if (has_finding(run, FINDING_THREAD_IMBALANCE) || has_finding(run, FINDING_SERIAL_PHASE))
        return (struct experiment){.mode = "trace",
                                   .purpose = "To see when each thread works and when it waits"};
    return counts_of_functions(run, false);
}

struct experiment experiment_choose(const struct run *run)
{
    /* The other modes need the sampler inside the program, and a run's end may change the choice.
     */
    if (outside_of(run)->processes > 0 || run->dispatcher || run->ending.kind == ENDING__RUNNING)
        return (struct experiment){0};
    if (run->ending.kind == ENDING__OUT_OF_MEMORY || has_finding(run, FINDING_MEMORY_NEAR_LIMIT))
        return (struct experiment){.mode = "heap",
                                   .purpose = "To see which callers hold the memory"};
    if (run->failed || run->verdict == VERDICT_TOO_SHORT || run->verdict == VERDICT_UNKNOWN
        || run->verdict == VERDICT_IDLE || run->kind == RUN_TASKS)
        return (struct experiment){0};
    return for_time(run);
}
