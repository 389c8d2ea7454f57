/* `siteprof acknowledge`: staff take a regression off the list of open ones. */
#include <getopt.h>
#include <stdlib.h>

#include "cli/api.h"
#include "cli/cli.h"
#include "common/base/clock.h"
#include "common/base/text.h"

static const char help[] =
    "Usage: siteprof acknowledge ID [--note TEXT] [--undo]\n\n"
    "Marks a regression as known, so that `siteprof regressions` lists it only with\n"
    "--state, and its --check passes. It is for staff.\n\n"
    "  --note TEXT  a reason, which only staff see\n"
    "  --undo       make it open again\n\n"
    "Examples:\n"
    "  siteprof acknowledge 17 --note 'the price of a security fix'\n"
    "  siteprof acknowledge 17 --undo\n";

static const struct option options[] = {
    {"note", required_argument, NULL, 'n'},
    {"undo", no_argument, NULL, 'u'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static int post(const char *id, const char *note, bool undo, struct error *err)
{
    struct reply reply = {0};
    struct api api;
    int result = -1;

    if (api_open_about(&api, "/api/v1/acknowledgements", "", err) == 0
        && api_add_parameter(&api, "regression", id, err) == 0
        && api_add_parameter(&api, "note", note, err) == 0
        && api_add_parameter(&api, "undo", undo ? "1" : NULL, err) == 0)
        result = api_request(&api, &(struct buffer){.data = ""}, deadline_in(API_PATIENCE_MS),
                             &reply, err);
    buffer_release(&reply.body);
    api_close(&api);
    return result;
}

int command_acknowledge(int argc, char **argv)
{
    const char *note = NULL;
    bool undo = false;
    struct error err;
    uint64_t id;
    int option;

    while ((option = getopt_long(argc, argv, ":h", options, NULL)) == 'n' || option == 'u') {
        note = option == 'n' ? optarg : note;
        undo |= option == 'u';
    }
    if (option == 'h')
        return cli_print_help(help);
    if (option != -1)
        return cli_refuse_option(option, argv);
    if (argc - optind != 1 || !text_to_number(argv[optind], INT64_MAX, &id))
        return cli_refuse("acknowledge", "name one regression by its id");
    if (post(argv[optind], note, undo, &err) < 0)
        return cli_fail("%s", err.text);
    printf("Regression %s is %sacknowledged.\n", argv[optind], undo ? "no longer " : "");
    return cli_finish_output();
}
