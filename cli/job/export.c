/* `siteprof export`: a job's stacks, or its trace, in other tools' formats. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/job/uploads.h"
#include "cli/output.h"
#include "cli/trace/export.h"

struct export_request {
    struct subject subject;
    const char *format;
    const char *output;
    bool gpu;
};

/* Each is a format of the profile, or one of the trace. */
static const struct format_row {
    const struct export_format *format;
    const char *help;
    const struct trace_format *of_trace;
} formats[] = {
    {&export_pprof, "every stack, labelled with its program, rank and thread", NULL},
    {&export_folded, "a line for each stack, with its microseconds, for flame graphs", NULL},
    {&export_tau, "profile.RANK.0.THREAD files of the largest run, for ParaProf", NULL},
    {NULL, "the trace of --profile=trace as an OTF2 archive, for Vampir", &trace_otf2},
    {NULL, "the same in Chrome's JSON, for Perfetto", &trace_chrome},
    {0},
};

static struct command_word format_at(size_t index)
{
    const struct format_row *row = &formats[index];
    const char *name = row->format ? row->format->name : NULL;

    return (struct command_word){row->of_trace ? row->of_trace->name : name, row->help};
}

static const struct format_row *find_format(const char *name)
{
    size_t index = 0;

    while (format_at(index).name && strcmp(format_at(index).name, name) != 0)
        index++;
    return &formats[index];
}

static const struct command_option options[] = {
    {"format", "FORMAT", NULL, OPTION_INTO(struct export_request, format), .choice_at = format_at},
    {"output", "PATH", "the file, by default stdout; for tau and otf2, the folder",
     OPTION_INTO(struct export_request, output), .letter = 'o'},
    {"gpu", NULL, "the time of kernels and copies, below the stacks that launched them",
     OPTION_INTO(struct export_request, gpu)},
    {0},
};

static int write_export(struct exporter *exporter, const struct export_format *format,
                        const char *path, struct error *err)
{
    const char *file = format->one_run ? NULL : path;
    FILE *out = output_open(file, err);

    if (!out)
        return -1;
    return output_close(out, file, exporter_write(exporter, format, path, out, err), err);
}

static int export_subject(const struct export_request *request, const struct export_format *format,
                          int kind)
{
    struct uploads uploads = {0};
    struct error err;
    int result = 0;

    if (uploads_open(&uploads, &request->subject, kind, &err) < 0
        || exporter_choose(uploads.exporter, request->subject.run ?: format->one_run, NULL, &err)
               < 0
        || (request->gpu && exporter_choose_gpu(uploads.exporter, &err) < 0)
        || write_export(uploads.exporter, format, request->output, &err) < 0)
        result = -1;
    uploads_close(&uploads);
    return result < 0 ? cli_fail("%s", err.text) : cli_finish_output();
}

static int run_export(struct command_line *line)
{
    struct export_request request = {.format = ""};
    int status = subject_parse(line, &request, &request.subject);
    const struct format_row *row;
    const struct export_format *format;
    int kind;

    if (status != KEEP_GOING)
        return status;
    row = find_format(request.format);
    if (row->of_trace)
        return trace_export(line, &request.subject, row->of_trace, request.output);
    format = row->format;
    if (!format)
        return command_refuse(
            line, "choose --format pprof, folded or tau, or for a trace otf2 or chrome");
    if (!request.output && (format->one_run || (format == &export_pprof && isatty(STDOUT_FILENO))))
        return command_refuse(line, "name a %s with -o PATH", format->one_run ? "folder" : "file");
    if (request.gpu && !(format = format->of_gpu))
        return command_refuse(line, "--gpu takes --format pprof or folded");
    kind = subject_kind(&request.subject);
    return kind < 0 ? EXIT_FAILURE : export_subject(&request, format, kind);
}

const struct command export_command = {
    .name = "export",
    .summary = "write a profile or a trace for pprof, TAU, Vampir and others",
    .usage = "JOBID|DIR --format FORMAT [-o PATH] [--run N] [--step STEP]",
    .about = "Writes a job's profile or trace for another tool. For a trace, DIR may also be the\n"
             "folder that holds its files.",
    .examples = "siteprof export 12345 --format pprof -o job.pb.gz\n"
                "siteprof export 12345 --format folded | flamegraph.pl >job.svg\n"
                "siteprof export 12345 --format otf2 -o job-otf2",
    .groups = {{.options = options}, SUBJECT_OPTIONS(struct export_request)},
    .run = run_export,
};
