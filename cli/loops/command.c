/* `siteprof loops`: a run's hot loops, why they are not vectorized, and how to run them in threads.
 */
#include <stdlib.h>

#include "analysis/report/reading.h"
#include "analysis/sections/loops/loops.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/job/show.h"
#include "cli/job/subject.h"
#include "cli/loops/proposal.h"
#include "cli/loops/remarks.h"
#include "cli/loops/text.h"

#define LOOPS_SHOWN 5

struct loops_request {
    struct subject subject;
    const char *remarks;
    const char *source;
    struct compiler_choice compiler;
    uint32_t limit;
    bool json;
};

static const struct command_option options[] = {
    {"remarks", "PATH", "a file of the compiler's remarks, or a folder of them",
     OPTION_INTO(struct loops_request, remarks)},
    {"source", "DIR", "where the sources are, if they have moved since",
     OPTION_INTO(struct loops_request, source)},
    {"flags", "FLAGS", "the -I and -D options that the sources are built with",
     OPTION_INTO(struct loops_request, compiler.flags)},
    {"gcc", "PROGRAM", "the gcc to ask, or a wrapper of it such as mpicc",
     OPTION_INTO(struct loops_request, compiler.program)},
    {"limit", "N", "this many loops; 5 unless given", OPTION_INTO(struct loops_request, limit)},
    {"json", NULL, "print them as JSON", OPTION_INTO(struct loops_request, json)},
    {0},
};

static bool runs_in_threads(const json_t *run, const json_t *loop)
{
    const json_t *function;
    size_t i;

    json_array_foreach(value_at(run, "functions"), i, function) {
        if (text_at_is(function, "name", text_at(loop, "function"))
            && figure_at(function, "other_threads_cpu_s") > 0)
            return true;
    }
    return false;
}

static int add_proposals(const struct loops_request *request, const json_t *report, json_t *loops)
{
    const json_t *run = json_array_get(value_at(report, "runs"), 0);
    struct proposer proposer = {
        .sources = {request->source, sources_author(&request->subject, report)},
        .choice = request->compiler,
    };
    int result = 0;
    json_t *loop;
    size_t i;

    json_array_foreach(loops, i, loop) {
        result |= json_object_set_new(loop, "openmp",
                                      runs_in_threads(run, loop) ? json_array()
                                                                 : proposals_for(&proposer, loop));
    }
    proposer_release(&proposer);
    return result;
}

static int print_answer(const struct loops_request *request, const json_t *run, json_t *loops)
{
    static const char *const keys[] = {"program", "cpu_s", "vectors", "loops", NULL};
    json_t *runs;
    int status;

    if (!request->json) {
        loops_print(run, loops, request->compiler.flags != NULL);
        return cli_finish_output();
    }
    runs = json_pack("[{s:O?, s:O?, s:O?, s:O}]", "program", value_at(run, "program"), "cpu_s",
                     value_at(run, "cpu_s"), "vectors", value_at(run, "vectors"), "loops", loops);
    status = runs ? show_fields(runs, keys) : cli_fail("out of memory for the loops");
    json_decref(runs);
    return status;
}

static int explain_loops(const struct loops_request *request, const json_t *report, json_t *loops)
{
    struct error err;

    while (json_array_size(loops) > request->limit)
        json_array_remove(loops, json_array_size(loops) - 1);
    if (request->remarks && remarks_join(loops, request->remarks, &err) < 0)
        return cli_fail("%s", err.text);
    if (!loops || add_proposals(request, report, loops) < 0)
        return cli_fail("out of memory for the loops");
    return print_answer(request, json_array_get(value_at(report, "runs"), 0), loops);
}

static int show_loops(const void *data, const json_t *report)
{
    const struct loops_request *request = data;
    const json_t *run = json_array_get(value_at(report, "runs"), 0);
    bool has_loops = json_array_size(value_at(run, "loops")) > 0;
    json_t *loops;
    int status;

    if (!has_loops && !request->json)
        return cli_fail("%s", explain_no_loops(run));
    loops = has_loops ? json_deep_copy(value_at(run, "loops")) : json_array();
    status = explain_loops(request, report, loops);
    json_decref(loops);
    return status;
}

static int run_loops(struct command_line *line)
{
    struct loops_request request = {.limit = LOOPS_SHOWN};

    return subject_show(line, &request, &request.subject, show_loops);
}

const struct command loops_command = {
    .name = "loops",
    .summary = "explain a run's hot loops, and propose OpenMP directives",
    .usage = "JOBID|DIR [--remarks PATH] [--source DIR] [--flags FLAGS]\n"
             "  [--gcc PROGRAM] [--limit N] [--json] [--run N]\n"
             "  [--step STEP]",
    .about = "Prints the hot loops of the largest run, with the compiler's remarks on\n"
             "vectorizing them. For a serial loop in C or Fortran it asks gcc whether the\n"
             "iterations are independent, and proposes an OpenMP directive. That needs the\n"
             "sources, and a program that was compiled with -g. No file is changed.",
    .examples = "siteprof loops 12345\n"
                "siteprof loops prof --remarks build/ --flags \"-Iinclude -DUSE_MPI\"",
    .groups = {{.options = options}, SUBJECT_OPTIONS(struct loops_request)},
    .run = run_loops,
};
