/* The command line of every command that is about one job. */
#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/report/step.h"
#include "cli/cli.h"
#include "cli/job/report.h"
#include "common/base/clock.h"
#include "common/base/text.h"

#define AT_END_MAX_MS 3600000

static int take_step(const char *command, const char *text, bool *given, uint32_t *step)
{
    *given = true;
    if (step_parse(text, step))
        return KEEP_GOING;
    return cli_refuse(command, "a step is a number, batch or interactive, not '%s'", text);
}

static int take_number(int option, struct report_request *request)
{
    uint64_t number = 0;
    bool valid = text_to_number(optarg, option == 'e' ? AT_END_MAX_MS : UINT32_MAX, &number);

    if (option == 'r') {
        request->restart = optarg;
        return valid ? KEEP_GOING
                     : cli_refuse(request->command, "--restart takes a count, not '%s'", optarg);
    }
    if (option == 'n') {
        request->run = (uint32_t)number;
        return number
                   ? KEEP_GOING
                   : cli_refuse(request->command, "--run takes a number from 1, not '%s'", optarg);
    }
    if (!valid)
        return cli_refuse("report", "--at-end takes 0 to %d milliseconds, not '%s'", AT_END_MAX_MS,
                          optarg);
    request->at_end = true;
    request->deadline = deadline_in((int64_t)number);
    return KEEP_GOING;
}

/* Returns KEEP_GOING or an exit status. */
static int take_option(int option, char **argv, struct report_request *request)
{
    if (option & REPORT_TABLE_OPTION) {
        request->tables |= option & ~REPORT_TABLE_OPTION;
        request->function = optarg ? optarg : request->function;
        return KEEP_GOING;
    }
    switch (option) {
    case 'j':
        request->json = true;
        return KEEP_GOING;
    case 'H':
        request->html = true;
        return KEEP_GOING;
    case 'a':
        request->all = true;
        return KEEP_GOING;
    case 'l':
        request->local_uploads = true;
        return KEEP_GOING;
    case 'O':
        request->offline = true;
        return KEEP_GOING;
    case 's':
        return take_step(request->command, optarg, &request->one_step, &request->step);
    case 'x':
        return take_step(request->command, optarg, &request->expects_step, &request->expected_step);
    case 'r':
    case 'n':
    case 'e':
        return take_number(option, request);
    case 'S':
        request->source = optarg;
        return KEEP_GOING;
    case 'f':
        request->format = optarg;
        return KEEP_GOING;
    case 'o':
        request->output = optarg;
        return KEEP_GOING;
    case 'W':
        request->node_list = optarg;
        return KEEP_GOING;
    case 'P':
        request->ranks_per_node = optarg;
        return KEEP_GOING;
    case 'h':
        return cli_print_help(request->help);
    default:
        return cli_refuse_option(option, argv);
    }
}

static bool has_output_option(const struct option *options)
{
    while (options->name && options->val != 'o')
        options++;
    return options->name != NULL;
}

int report_parse_arguments(int argc, char **argv, const struct option *options,
                           struct report_request *request)
{
    const char *letters = has_output_option(options) ? ":ho:" : ":h";
    int option;

    while ((option = getopt_long(argc, argv, letters, options, NULL)) != -1) {
        int status = take_option(option, argv, request);

        if (status != KEEP_GOING)
            return status;
    }
    if (argc - optind != 1)
        return cli_refuse(request->command, "name one job id or one folder");
    request->subject = argv[optind];
    if (!request->at_end && (request->local_uploads || request->offline || request->expects_step))
        return cli_refuse("report", "--expect, --local-uploads and --offline need --at-end");
    if (request->html && (request->json || request->tables || request->at_end))
        return cli_refuse("report", "--html goes with neither --json, a table nor --at-end");
    if (request->html && isatty(STDOUT_FILENO))
        return cli_refuse("report", "send --html to a file, as with >job.html");
    if (request->offline && !request->local_uploads)
        return cli_refuse("report", "--offline needs --local-uploads");
    if ((request->at_end || request->restart) && !report_is_job_id(request->subject))
        return cli_refuse(request->command, "--at-end and --restart need a job id, not '%s'",
                          request->subject);
    return KEEP_GOING;
}
