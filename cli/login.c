/* `siteprof login`: a short-lived link that opens the pages as this user. */
#include <stdlib.h>
#include <time.h>

#include "cli/api.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "common/base/clock.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/site/answer.h"

static int print_link(const struct reply *reply, const struct config *config, struct error *err)
{
    json_t *answer = json_loadb(reply->body.data, reply->body.size, 0, NULL);
    const char *url = json_string_value(answer_value(answer, "url"));
    json_int_t left_s = json_integer_value(answer_value(answer, "expires")) - time(NULL);
    char shown[LIMIT_TEXT_BYTES];

    snprintf(shown, sizeof shown, "%s", url ? url : "");
    json_decref(answer);
    if (!*shown)
        return error_set(err, "%s does not answer as siteprofd does; check url in %s", config->url,
                         config->path);
    text_make_printable(shown, sizeof shown);
    fprintf(stderr, "This link acts as you for %lld min. Open it, and do not pass it on:\n",
            (left_s + 30) / 60);
    puts(shown);
    return 0;
}

static int log_in(struct error *err)
{
    static const char path[] = "/api/v1/login";
    struct reply reply = {0};
    struct api api;
    int result = -1;

    if (api_open(&api, path, err) == 0
        && client_request(api.client, path, NULL, deadline_in(API_PATIENCE_MS), &reply, err) == 0)
        result = print_link(&reply, api.config, err);
    buffer_release(&reply.body);
    api_close(&api);
    return result;
}

static int run_login(struct command_line *line)
{
    int status = command_parse_options_alone(line, NULL);
    struct error err;

    if (status != KEEP_GOING)
        return status;
    return log_in(&err) < 0 ? cli_fail("%s", err.text) : cli_finish_output();
}

const struct command login_command = {
    .name = "login",
    .summary = "print a short-lived link that opens the pages as you",
    .about = "Prints a link that opens the pages in a browser, with all that you may read.\n"
             "Whoever has the link acts as you until it expires, so do not pass it on.",
    .examples = "siteprof login",
    .run = run_login,
};
