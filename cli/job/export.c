/* `siteprof export`: a job's stacks in other tools' formats. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/job/uploads.h"

struct export_request {
    struct subject subject;
    const char *format;
    const char *output;
    bool gpu;
};

static const struct {
    const struct export_format *format;
    const char *help;
} formats[] = {
    {&export_pprof, "every stack, labelled with its program, rank and thread"},
    {&export_folded, "a line for each stack, with its microseconds, for flame graphs"},
    {&export_tau, "profile.RANK.0.THREAD files of the largest run, for ParaProf"},
    {0},
};

static struct command_word format_at(size_t index)
{
    const struct export_format *format = formats[index].format;

    return (struct command_word){format ? format->name : NULL, formats[index].help};
}

static const struct export_format *find_format(const char *name)
{
    size_t index = 0;

    while (formats[index].format && strcmp(formats[index].format->name, name) != 0)
        index++;
    return formats[index].format;
}

static const struct command_option options[] = {
    {"format", "FORMAT", NULL, OPTION_INTO(struct export_request, format), .choice_at = format_at},
    {"output", "PATH", "the file, by default stdout; for tau, the folder",
     OPTION_INTO(struct export_request, output), .letter = 'o'},
    {"gpu", NULL, "the time of kernels and copies, below the stacks that launched them",
     OPTION_INTO(struct export_request, gpu)},
    {0},
};

static int write_export(struct exporter *exporter, const struct export_format *format,
                        const char *path, struct error *err)
{
    bool to_file = path && !format->one_run;
    FILE *out = to_file ? fopen(path, "we") : stdout;
    int result;

    if (!out)
        return error_set(err, "cannot write %s (%s)", path, strerror(errno));
    result = exporter_write(exporter, format, path, out, err);
    if (to_file && (ferror(out) | fclose(out)) && result == 0)
        result = error_set(err, "cannot write %s (%s)", path, strerror(errno));
    return result;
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
    const struct export_format *format;
    int kind;

    if (status != KEEP_GOING)
        return status;
    format = find_format(request.format);
    if (!format)
        return command_refuse(line, "choose --format pprof, folded or tau");
    if (!request.output && (format->one_run || (format == &export_pprof && isatty(STDOUT_FILENO))))
        return command_refuse(line, "name a %s with -o PATH", format->one_run ? "folder" : "file");
    if (request.gpu && !(format = format->of_gpu))
        return command_refuse(line, "--gpu takes --format pprof or folded");
    kind = subject_kind(&request.subject);
    return kind < 0 ? EXIT_FAILURE : export_subject(&request, format, kind);
}

const struct command export_command = {
    .name = "export",
    .summary = "write a profile for pprof, flame graphs or TAU",
    .usage = "JOBID|DIR --format FORMAT [-o PATH] [--run N] [--step STEP]",
    .about = "Writes a job's profile for another tool.",
    .examples = "siteprof export 12345 --format pprof -o job.pb.gz\n"
                "siteprof export 12345 --format folded | flamegraph.pl >job.svg",
    .groups = {{.options = options}, SUBJECT_OPTIONS(struct export_request)},
    .run = run_export,
};
