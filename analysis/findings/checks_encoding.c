/* Findings about the CPU time that goes to the form in which data is stored: compressed, or as
 * text. It looks like I/O, but no file system makes it faster. */
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "analysis/findings/checks.h"
#include "analysis/sections/callers/callers.h"
#include "analysis/sections/formatting/formatting.h"
#include "common/base/text.h"

#define ENCODING_MIN_SHARE 0.2
#define BINARY_SAVES_SHARE 0.9
#define UNEVEN_RATIO 2 /* of the most on one rank to the mean */

struct cost {
    double core_s; /* of all threads and ranks */
    double mean_s; /* these two are of a rank's time */
    double most_s;
    uint32_t most_rank;
};

/* Often one rank writes for all, while the others wait for it. Tasks do not wait for each other. */
static bool holds_up_others(const struct run *run, struct cost cost)
{
    return run->kind == RUN_RANKS && run->ranks_reported > 1
           && cost.most_s >= UNEVEN_RATIO * cost.mean_s && cost.most_s > 0;
}

/* Of a rank or task. Threads that are no part of its time may have the cost, too. */
static double seconds_lost(const struct run *run, struct cost cost)
{
    double rank_s = holds_up_others(run, cost) ? cost.most_s : cost.mean_s;

    return fmin(run->time_s, fmax(rank_s, cost.core_s / run->working_threads / run_turns(run)));
}

/* Begins the finding, if the cost deserves one. */
static bool say_share(struct finding *finding, const struct run *run, struct cost cost)
{
    double share = seconds_lost(run, cost) / run->time_s;

    if (!(share >= ENCODING_MIN_SHARE))
        return false;
    finding_say(finding, "%.0f%% of the time", 100 * share);
    if (holds_up_others(run, cost))
        finding_say(finding, " of rank %u", cost.most_rank);
    return true;
}

/* NULL if none is known. */
static const char *main_caller(const struct run *run, const char *callee)
{
    for (size_t i = 0; i < callers_of(run)->count; i++) {
        const struct call_row *call = &callers_of(run)->calls[i];

        if (strcmp(call->callee, callee) == 0)
            return call->from_interpreter ? NULL : call->caller;
    }
    return NULL;
}

static void say_call(struct finding *finding, const struct run *run, const char *name)
{
    const char *caller = main_caller(run, name);

    finding_say(finding, ", most of all in %.*s", NAME_BYTES, name);
    if (caller)
        finding_say(finding, " (from %.*s)", NAME_BYTES, caller);
}

static const char *library_of(const struct run *run, const char *name)
{
    for (size_t i = 0; name && i < run->function_count; i++) {
        if (strcmp(run->functions[i].name, name) == 0)
            return run->functions[i].library;
    }
    return "";
}

static bool is_decompression(const char *name)
{
    return fnmatch("*@(inflate|uncompress|decompress|decode|read|gzget)*", name,
                   FNM_EXTMATCH | FNM_CASEFOLD)
           == 0;
}

/* `under` is the library that made the call. */
static const char *compression_remedy(const struct function_row *call, const char *under)
{
    bool netcdf = text_starts_with(under, "libnetcdf");
    bool hdf5 = text_starts_with(under, "libhdf5");
    bool deflate = fnmatch("lib@(z[.-]|deflate)*", call->library, FNM_EXTMATCH) == 0;

    if (is_decompression(call->name) && netcdf)
        return "Store the input uncompressed (nccopy -d0), or if chunks are read more than once, "
               "enlarge their cache (nc_set_var_chunk_cache).";
    if (is_decompression(call->name) && hdf5)
        return "Store the input uncompressed (h5repack -f NONE), or if chunks are read more than "
               "once, enlarge their cache (H5Pset_chunk_cache).";
    if (is_decompression(call->name))
        return "Store the input uncompressed, or in a format that is faster to read, such as LZ4.";
    if (deflate && netcdf)
        return "Lower the deflate level (nc_def_var_deflate; 1 is the fastest), or turn it off.";
    if (deflate && hdf5)
        return "Lower the deflate level (H5Pset_deflate, or h5py's compression_opts; 1 is the "
               "fastest), or turn it off.";
    if (deflate)
        return "Lower the deflate level (1 is the fastest), or use a faster format such as zstd.";
    return "Lower the compression level, or keep the data uncompressed.";
}

bool check_compression(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct function_row *heaviest = NULL;
    struct cost cost = {0};

    for (size_t i = 0; i < run->function_count; i++) {
        const struct function_row *row = &run->functions[i];

        if (row->group != GROUP_COMPRESS)
            continue;
        cost.core_s += row->all_threads_cpu_s;
        if (!heaviest || row->all_threads_cpu_s > heaviest->all_threads_cpu_s)
            heaviest = row;
    }
    for (size_t i = 0; i < run->group_count; i++) {
        if (run->groups[i].group == GROUP_COMPRESS) {
            cost.mean_s = fmin(run->groups[i].self_s.mean, cost.core_s / run->ranks_reported);
            cost.most_s = fmin(run->groups[i].self_s.max, cost.core_s);
            cost.most_rank = run->groups[i].self_s.max_rank;
        }
    }
    if (!heaviest || !say_share(finding, run, cost))
        return false;
    finding_say(finding, " goes to %scompression", is_decompression(heaviest->name) ? "de" : "");
    say_call(finding, run, heaviest->name);
    finding_say(finding, ". %s",
                compression_remedy(heaviest, library_of(run, main_caller(run, heaviest->name))));
    finding_save_mean(finding, run, "Halving that time would save", seconds_lost(run, cost) / 2);
    return true;
}

static const char *formatting_remedy(const char *library)
{
    if (text_starts_with(library, "libgfortran") || text_starts_with(library, "libifcore"))
        return "open the file with form='unformatted', or use HDF5 or NetCDF";
    if (strstr(library, "python"))
        return "use numpy.save and numpy.load, or HDF5";
    if (text_starts_with(library, "libstdc++"))
        return "use the stream's write() and read(), or HDF5 or NetCDF";
    return "use fwrite and fread, or HDF5 or NetCDF";
}

bool check_formatted_io(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct formatting *formatting = formatting_of(run);
    struct cost cost = {formatting->cpu_s, formatting->mean_s, formatting->most_s,
                        formatting->most_rank};

    if (!formatting->call || !say_share(finding, run, cost))
        return false;
    finding_say(finding, " goes to converting numbers to or from text");
    say_call(finding, run, formatting->call);
    finding_say(finding, ". Keep bulk data in binary: %s.",
                formatting_remedy(library_of(run, formatting->call)));
    finding_save_mean(finding, run, "Ten times the speed would save",
                      BINARY_SAVES_SHARE * seconds_lost(run, cost));
    return true;
}
