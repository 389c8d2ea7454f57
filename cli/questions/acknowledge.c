/* `siteprof acknowledge`: staff take a regression off the list of open ones. */
#include <stdlib.h>

#include "cli/api.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "common/base/clock.h"
#include "common/base/text.h"

struct acknowledge_request {
    const char *note;
    bool undo;
};

static const struct command_option options[] = {
    {"note", "TEXT", "a reason, which only staff see",
     OPTION_INTO(struct acknowledge_request, note)},
    {"undo", NULL, "make it open again", OPTION_INTO(struct acknowledge_request, undo)},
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

static int run_acknowledge(struct command_line *line)
{
    struct acknowledge_request request = {0};
    int status = command_parse(line, &request);
    struct error err;
    uint64_t id;

    if (status != KEEP_GOING)
        return status;
    if (line->operand_count != 1 || !text_to_number(line->operands[0], INT64_MAX, &id))
        return command_refuse(line, "name one regression by its id");
    if (post(line->operands[0], request.note, request.undo, &err) < 0)
        return cli_fail("%s", err.text);
    printf("Regression %s is %sacknowledged.\n", line->operands[0],
           request.undo ? "no longer " : "");
    return cli_finish_output();
}

const struct command acknowledge_command = {
    .name = "acknowledge",
    .summary = "mark a regression as known",
    .usage = "ID [--note TEXT] [--undo]",
    .about = "Marks a regression as known, so that `siteprof regressions` lists it only with\n"
             "--state, and its --check passes. It is for staff.",
    .examples = "siteprof acknowledge 17 --note 'the price of a security fix'\n"
                "siteprof acknowledge 17 --undo",
    .groups = {{.options = options}},
    .run = run_acknowledge,
};
