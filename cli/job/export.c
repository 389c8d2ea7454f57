/* `siteprof export`: a job's stacks in other tools' formats. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/job/report.h"
#include "cli/job/uploads.h"

static const char help[] =
    "Usage: siteprof export JOBID|DIR --format FORMAT [-o PATH] [--run N] [--step STEP]\n\n"
    "Writes a job's profile for another tool.\n\n"
    "  --format pprof   every stack, labelled with its program, rank and thread\n"
    "  --format folded  a line for each stack, with its microseconds, for flame graphs\n"
    "  --format tau     profile.RANK.0.THREAD files of the largest run, for ParaProf\n"
    "  -o, --output PATH  the file, by default stdout; for tau, the folder\n" REPORT_SUBJECT_HELP
    "\nExamples:\n"
    "  siteprof export 12345 --format pprof -o job.pb.gz\n"
    "  siteprof export 12345 --format folded | flamegraph.pl >job.svg\n";

static const struct export_format *const formats[] = {&export_pprof, &export_folded, &export_tau};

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

static int run_export(const struct report_request *request, const struct export_format *format,
                      int kind)
{
    struct uploads uploads = {0};
    struct error err;
    int result = 0;

    if (uploads_open(&uploads, request, kind, &err) < 0
        || exporter_choose(uploads.exporter, request->run ?: format->one_run, NULL, &err) < 0
        || write_export(uploads.exporter, format, request->output, &err) < 0)
        result = -1;
    uploads_close(&uploads);
    return result < 0 ? cli_fail("%s", err.text) : cli_finish_output();
}

int command_export(int argc, char **argv)
{
    static const struct option options[] = {REPORT_SUBJECT_OPTIONS,
                                            {"format", required_argument, NULL, 'f'},
                                            {"output", required_argument, NULL, 'o'},
                                            {0}};
    struct report_request request = {.command = "export", .help = help, .format = ""};
    int status = report_parse_arguments(argc, argv, options, &request);
    const struct export_format *format = NULL;
    int kind;

    if (status != KEEP_GOING)
        return status;
    for (size_t i = 0; i < sizeof formats / sizeof(struct export_format *); i++)
        format = strcmp(request.format, formats[i]->name) == 0 ? formats[i] : format;
    if (!format)
        return cli_refuse("export", "choose --format pprof, folded or tau");
    if (!request.output && (format->one_run || (format == &export_pprof && isatty(STDOUT_FILENO))))
        return cli_refuse("export", "name a %s with -o PATH", format->one_run ? "folder" : "file");
    kind = report_kind_of_subject(&request);
    return kind < 0 ? EXIT_FAILURE : run_export(&request, format, kind);
}
