/* The command with which a report in mode lite ends: the same job again, in the mode that would
 * tell most. */
#include <fnmatch.h>
#include <string.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "analysis/report/text_parts.h"
#include "analysis/sections/experiment/choice.h"
#include "common/inject/counting.h"
#include "common/inject/mode.h"

#define COMMAND_BYTES_MAX 130
#define PLAIN_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 +,-./:=@_%"
#define COMMAND_INDENT 2

/* Of the job, which a run's hooks do not otherwise see. */
struct submission {
    const Upload *script; /* of its batch step, or NULL */
};

static int prepare(struct analysis *analysis)
{
    struct submission *submission = arena_array(&analysis->arena, 1, sizeof *submission);

    for (size_t i = 0; submission && i < analysis->node_count; i++) {
        if (analysis->nodes[i]->upload.step_id == STEP_BATCH)
            submission->script = &analysis->nodes[i]->upload;
    }
    analysis->prepared[SECTION_EXPERIMENT] = submission;
    return submission ? 0 : -1;
}

static int merge(struct analysis *analysis, struct run *run)
{
    *(struct submission *)run->sections[SECTION_EXPERIMENT] =
        *(const struct submission *)analysis->prepared[SECTION_EXPERIMENT];
    return 0;
}

/* A job has its script's name unless it was given another. */
static struct phrase script_of(const Upload *script)
{
    if (strlen(script->job_name) <= COMMAND_BYTES_MAX
        && fnmatch("[!-]*.@(sh|bash|slurm|sbatch|batch|job|sl|sb)", script->job_name, FNM_EXTMATCH)
               == 0)
        return phrase_shell_word(script->job_name);
    return phrase("SCRIPT");
}

/* A profile has the words of a command without their quotes, so only a plain one can be repeated.
 */
static const char *command_of(const struct process_record *process)
{
    const char *command;

    while (process->parent)
        process = process->parent;
    command = process->command;
    if (!process->task || !*command || strlen(command) > COMMAND_BYTES_MAX
        || command[strspn(command, PLAIN_LETTERS)] || strstr(command, "  ")
        || fnmatch("@(*sh|*python*|*perl) *(-* )-*([a-z])[ce] *", command, FNM_EXTMATCH) == 0)
        return "COMMAND";
    return command;
}

static struct phrase command_for(const struct run *run, const struct experiment *experiment)
{
    const struct submission *submission = run->sections[SECTION_EXPERIMENT];
    const Upload *step = &run->processes[0]->node->upload;
    struct phrase text = {""};

    if (*experiment->functions.text)
        text = phrase(ENV_FUNCTIONS "=%s ", experiment->functions.text);
    if (submission->script)
        phrase_add(&text, "sbatch --profile=%s %s", experiment->mode,
                   script_of(submission->script).text);
    else if (step->job_id == 0)
        phrase_add(&text, "siteprof run --profile=%s -o prof-%.*s -- %s", experiment->mode,
                   (int)strcspn(experiment->mode, ","), experiment->mode,
                   command_of(run->processes[0]));
    else
        phrase_add(&text, "srun --profile=%s -N%u -n%u %s", experiment->mode, step->step_nodes,
                   step->step_tasks, command_of(run->processes[0]));
    return text;
}

/* Mode jit only names more, so the next run keeps it. */
static bool is_lite(const char *mode, bool *has_jit)
{
    *has_jit = mode_text_has(mode, MODE_JIT);
    return strcmp(mode, *has_jit ? "jit" : "lite") == 0;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct run *run = view->run;
    const Upload *step = &run->processes[0]->node->upload;
    struct experiment experiment = {0};
    struct fields fields = {json_null()};
    struct phrase mode;
    bool has_jit;

    if (is_lite(step->mode, &has_jit))
        experiment = experiment_choose(run);
    if (experiment.mode) {
        mode = phrase("%s%s", experiment.mode, has_jit ? ",jit" : "");
        experiment.mode = mode.text;
        fields.json = json_object();
        put_text(&fields, "mode", experiment.mode);
        put_text(&fields, "functions", experiment.functions.text);
        put_text(&fields, "text", phrase("%s, run it again:", experiment.purpose).text);
        put_text(&fields, "command", command_for(run, &experiment).text);
    }
    put_json(object, "next_experiment", fields.json);
}

/* A shell joins the lines of a command that is too wide. */
static void print_command(struct page *page, const char *command)
{
    int indent = text_columns(command) <= PAGE_COLUMNS - PAGE_LABEL_COLUMNS ? PAGE_LABEL_COLUMNS
                                                                            : COMMAND_INDENT;

    while (text_columns(command) > PAGE_COLUMNS - indent) {
        const char *blank = memrchr(command, ' ', (size_t)(PAGE_COLUMNS - indent - 1));

        if (!blank || memchr(command, '\'', (size_t)(blank - command)))
            break;
        page_line(page, "%*s%.*s \\", indent, "", (int)(blank - command), command);
        command = blank + 1;
    }
    page_wide_line(page, phrase("%*s%s", indent, "", command).text);
}

static void print_end(struct page *page, const json_t *report)
{
    const json_t *run = json_array_get(value_at(report, "runs"), 0);
    const json_t *experiment = value_at(run, "next_experiment");

    if (!json_is_object(experiment))
        return;
    page_field(page, "Next", text_at(experiment, "text"), "");
    print_command(page, phrase("%.300s", text_at(experiment, "command")).text);
}

static const struct section_text experiment_text = {.print_end = print_end};

const struct section experiment_section = {
    .name = "experiment",
    .run_size = sizeof(struct submission),
    .prepare = prepare,
    .merge = merge,
    .to_json = to_json,
    .text = &experiment_text,
};
