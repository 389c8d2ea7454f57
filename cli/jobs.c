/* `siteprof jobs`: the profiled jobs that the user may see, newest first. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "analysis/report/table.h"
#include "cli/api.h"
#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/csv.h"
#include "common/base/bounds.h"
#include "common/base/clock.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/site/answer.h"
#include "common/site/api_terms.h"

struct jobs_request {
    bool json;
    bool csv;
    const char *user;
    const char *limit;
};

static const struct command_option options[] = {
    {"json", NULL, "print every field as JSON", OPTION_INTO(struct jobs_request, json)},
    {"csv", NULL, "print every field as CSV", OPTION_INTO(struct jobs_request, csv)},
    {"user", "NAME", "only this user's jobs, by name or uid",
     OPTION_INTO(struct jobs_request, user)},
    {"limit", "N", "at most so many: 50 unless given, up to 1000",
     OPTION_INTO(struct jobs_request, limit)},
    {0},
};

/* Scripts count columns: add new ones at the end. */
static const char *const csv_columns[] = {
    "id",    "array_job_id", "array_task_id", "restart_count",  "cluster", "name",
    "user",  "uid",          "account",       "partition",      "mode",    "state",
    "start", "end",          "elapsed_s",     "cpu_s",          "nodes",   "complete",
    "runs",  "program",      "ranks",         "program_failed", NULL,
};

/* Returns KEEP_GOING or an exit status. */
static int parse_arguments(struct command_line *line, struct jobs_request *request)
{
    int status = command_parse_options_alone(line, request);
    uint64_t limit;

    if (status != KEEP_GOING)
        return status;
    if (request->json && request->csv)
        return command_refuse(line, "choose one of --json and --csv");
    if (request->user && !*request->user)
        return command_refuse(line, "--user needs a name");
    if (request->limit && (!text_to_number(request->limit, API_MAX_ROWS, &limit) || limit == 0))
        return command_refuse(line, "--limit takes a number from 1 to %d, not '%s'", API_MAX_ROWS,
                              request->limit);
    return KEEP_GOING;
}

static struct phrase job_id_of(const json_t *row)
{
    if (answer_count(row, "array_job_id"))
        return phrase("%lld_%lld", answer_count(row, "array_job_id"),
                      answer_count(row, "array_task_id"));
    return phrase("%lld", answer_count(row, "id"));
}

static struct phrase start_of(const json_t *row)
{
    struct phrase text = phrase("n/a");
    double start_s = answer_figure(row, "start");

    if (start_s >= 0 && start_s * 1e6 <= (double)LIMIT_TIME_US) {
        time_t start = (time_t)start_s;
        struct tm local;

        if (localtime_r(&start, &local))
            strftime(text.text, sizeof text.text, "%Y-%m-%d %H:%M", &local);
    }
    return text;
}

/* Most of Slurm's states fit the least width; OUT_OF_MEMORY is the longest. */
static int width_of_states(const json_t *rows)
{
    size_t width = strlen("COMPLETED");
    const json_t *row;
    size_t i;

    json_array_foreach(rows, i, row)
        width = greater(width, strlen(answer_text(row, "state")));
    return (int)lesser(width, strlen("OUT_OF_MEMORY"));
}

/* Slurm's state is the script's, which may have gone on after a crash. */
static void print_hidden_failures(struct page *page, const json_t *rows)
{
    const json_t *row;
    size_t i;

    json_array_foreach(rows, i, row) {
        if (answer_text_is(row, "state", "COMPLETED") && answer_flag(row, "program_failed"))
            page_line(page, "Job %s completed, but a program in it failed.", job_id_of(row).text);
    }
}

static void print_table(const json_t *rows)
{
    const struct column columns[] = {
        {"Job", .kind = CELL_LABEL, .width = 11, .format = job_id_of},
        {"User", "user", CELL_TEXT, .width = 8, .blank = true},
        {"Start", .kind = CELL_LABEL, .width = 16, .format = start_of},
        {"Elapsed", "elapsed_s", CELL_DURATION, .width = 12},
        {"Nodes", "nodes", CELL_COUNT, .width = 5},
        {"State", "state", CELL_TEXT, .width = width_of_states(rows), .blank = true},
        {"Program", "program", CELL_TEXT, .blank = true},
        {0},
    };
    struct page page = {.out = stdout};

    if (json_array_size(rows) == 0)
        puts("No profiled jobs were found. Submit one with `sbatch --profile=lite job.sh`.");
    else
        table_print(&(struct table){&page, columns, .is_answer = true}, rows, SIZE_MAX);
    print_hidden_failures(&page, rows);
}

static json_t *fetch_jobs(const struct jobs_request *request, struct error *err)
{
    struct api api;
    json_t *answer = NULL;

    if (api_open(&api, "/api/v1/jobs", err) == 0
        && api_add_parameter(&api, "user", request->user, err) == 0
        && api_add_parameter(&api, "limit", request->limit, err) == 0)
        answer = api_get(&api, "rows", deadline_in(API_PATIENCE_MS), err);
    api_close(&api);
    return answer;
}

static int run_jobs(struct command_line *line)
{
    struct jobs_request request = {0};
    struct error err;
    json_t *answer;
    int status = parse_arguments(line, &request);

    if (status != KEEP_GOING)
        return status;
    answer = fetch_jobs(&request, &err);
    if (!answer)
        return cli_fail("%s", err.text);
    if (request.json)
        api_print_json(answer);
    else if (request.csv)
        csv_print(answer_value(answer, "rows"), csv_columns, stdout);
    else
        print_table(answer_value(answer, "rows"));
    json_decref(answer);
    return cli_finish_output();
}

const struct command jobs_command = {
    .name = "jobs",
    .summary = "list profiled jobs",
    .usage = "[--json|--csv] [--user NAME] [--limit N]",
    .about =
        "Lists profiled jobs, newest first: your own, your accounts', or for staff everyone's.",
    .examples = "siteprof jobs\n"
                "siteprof jobs --user ada --limit 1000 --csv >jobs.csv",
    .groups = {{.options = options}},
    .run = run_jobs,
};
