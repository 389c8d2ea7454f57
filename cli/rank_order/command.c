/* `siteprof rank-order`: a placement of a job's ranks with fewer bytes between nodes. */
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/job/uploads.h"
#include "cli/rank_order/output.h"
#include "common/base/progress.h"
#include "common/base/text.h"

struct rank_order_request {
    struct subject subject;
    const char *output;
    bool json;
    const char *node_list;
    const char *ranks_per_node;
};

static const struct command_option options[] = {
    {"output", "FOLDER", "where the two files go; by default rank-order",
     OPTION_INTO(struct rank_order_request, output), .letter = 'o'},
    {"json", NULL, "print the comparison and the placement as JSON",
     OPTION_INTO(struct rank_order_request, json)},
    {"nodelist", "NAMES", "write the host file for these nodes, not for the job's",
     OPTION_INTO(struct rank_order_request, node_list)},
    {"ranks-per-node", "N", "plan for so many ranks on a node, not as the job had them",
     OPTION_INTO(struct rank_order_request, ranks_per_node)},
    {0},
};

static int show_plan(const struct rank_order_request *request, const struct plan *plan,
                     const struct setting *setting, struct error *err)
{
    json_t *json = plan_to_json(plan, setting, request->output);

    if (!json)
        return error_set(err, RANK_ORDER_NO_MEMORY);
    if (request->json)
        api_print_json(json);
    else
        plan_print(json, stdout);
    json_decref(json);
    return 0;
}

static int order_run(const struct rank_order_request *request, const struct run *run,
                     const struct wishes *wishes, struct error *err)
{
    struct setting setting;
    struct plan plan = {0};
    int result = -1;
    bool planned;

    progress_show("placing the ranks");
    planned = setting_init(&setting, run, wishes, err) == 0
              && plan_make(&plan, &setting.problem, err) == 0;
    progress_hide();
    if (planned && plan_write_files(&plan, &setting, request->output, err) == 0)
        result = show_plan(request, &plan, &setting, err);
    plan_release(&plan);
    setting_release(&setting);
    return result;
}

static int order_job(const struct rank_order_request *request, const struct wishes *wishes,
                     int kind)
{
    uint32_t number = request->subject.run ? request->subject.run : 1;
    struct uploads uploads = {0};
    struct error err;
    int result = -1;

    if (uploads_open(&uploads, &request->subject, kind, &err) == 0
        && exporter_choose(uploads.exporter, number, NULL, &err) == 0)
        result =
            order_run(request, &exporter_job(uploads.exporter)->runs[number - 1], wishes, &err);
    uploads_close(&uploads);
    return result < 0 ? cli_fail("%s", err.text) : cli_finish_output();
}

static int run_rank_order(struct command_line *line)
{
    struct rank_order_request request = {.output = "rank-order"};
    int status = subject_parse(line, &request, &request.subject);
    uint64_t ranks_per_node = 0;
    int kind;

    if (status != KEEP_GOING)
        return status;
    if (request.ranks_per_node
        && (!text_to_number(request.ranks_per_node, LIMIT_RANKS, &ranks_per_node)
            || ranks_per_node == 0))
        return command_refuse(line, "--ranks-per-node takes a number from 1, not '%s'",
                              request.ranks_per_node);
    kind = subject_kind(&request.subject);
    if (kind < 0)
        return EXIT_FAILURE;
    return order_job(&request, &(struct wishes){(uint32_t)ranks_per_node, request.node_list}, kind);
}

const struct command rank_order_command = {
    .name = "rank-order",
    .summary = "place a job's ranks so that fewer bytes cross nodes",
    .usage = "JOBID|DIR [-o FOLDER] [--json] [--nodelist NAMES]\n"
             " [--ranks-per-node N] [--run N] [--step STEP]",
    .about = "Finds a placement of the largest run's ranks that sends fewer bytes between\n"
             "nodes, and writes it as a Slurm host file and as MPICH_RANK_ORDER. The job must\n"
             "have been profiled with --profile=full.",
    .examples = "siteprof rank-order 12345\n"
                "siteprof rank-order 12345 --nodelist \"$(scontrol show hostnames)\"\n"
                "siteprof rank-order prof --ranks-per-node 16 --json",
    .groups = {{.options = options}, SUBJECT_OPTIONS(struct rank_order_request)},
    .run = run_rank_order,
};
