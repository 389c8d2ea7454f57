/* `siteprof rank-order`: a placement of a job's ranks with fewer bytes between nodes. */
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/job/uploads.h"
#include "cli/rank_order/output.h"
#include "common/base/progress.h"
#include "common/base/text.h"

static const char help[] =
    "Usage: siteprof rank-order JOBID|DIR [-o FOLDER] [--json] [--nodelist NAMES]\n"
    "                           [--ranks-per-node N] [--run N] [--step STEP]\n\n"
    "Finds a placement of the largest run's ranks that sends fewer bytes between\n"
    "nodes, and writes it as a Slurm host file and as MPICH_RANK_ORDER. The job must\n"
    "have been profiled with --profile=full.\n\n"
    "  -o, --output FOLDER  where the two files go; by default rank-order\n"
    "  --json           print the comparison and the placement as JSON\n"
    "  --nodelist NAMES  write the host file for these nodes, not for the job's\n"
    "  --ranks-per-node N  plan for so many ranks on a node, not as the job had "
    "them\n" REPORT_SUBJECT_HELP "\nExamples:\n"
    "  siteprof rank-order 12345\n"
    "  siteprof rank-order 12345 --nodelist \"$(scontrol show hostnames)\"\n"
    "  siteprof rank-order prof --ranks-per-node 16 --json\n";

static int show_plan(const struct report_request *request, const struct plan *plan,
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

static int order_run(const struct report_request *request, const struct run *run,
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

static int order_job(const struct report_request *request, const struct wishes *wishes, int kind)
{
    uint32_t number = request->run ? request->run : 1;
    struct uploads uploads = {0};
    struct error err;
    int result = -1;

    if (uploads_open(&uploads, request, kind, &err) == 0
        && exporter_choose(uploads.exporter, number, NULL, &err) == 0)
        result =
            order_run(request, &exporter_job(uploads.exporter)->runs[number - 1], wishes, &err);
    uploads_close(&uploads);
    return result < 0 ? cli_fail("%s", err.text) : cli_finish_output();
}

int command_rank_order(int argc, char **argv)
{
    static const struct option options[] = {REPORT_SUBJECT_OPTIONS,
                                            {"json", no_argument, NULL, 'j'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"nodelist", required_argument, NULL, 'W'},
                                            {"ranks-per-node", required_argument, NULL, 'P'},
                                            {0}};
    struct report_request request = {.command = "rank-order", .help = help, .output = "rank-order"};
    int status = report_parse_arguments(argc, argv, options, &request);
    uint64_t ranks_per_node = 0;
    int kind;

    if (status != KEEP_GOING)
        return status;
    if (request.ranks_per_node
        && (!text_to_number(request.ranks_per_node, LIMIT_RANKS, &ranks_per_node)
            || ranks_per_node == 0))
        return cli_refuse("rank-order", "--ranks-per-node takes a number from 1, not '%s'",
                          request.ranks_per_node);
    kind = report_kind_of_subject(&request);
    if (kind < 0)
        return EXIT_FAILURE;
    return order_job(&request, &(struct wishes){(uint32_t)ranks_per_node, request.node_list}, kind);
}
