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
#define WORD_BREAKS_MAX 64
#define COMMAND_INDENT 2

/* Of the job, which a run's hooks do not otherwise see. */
struct submission {
    const Upload *script; /* of its batch step, or NULL */
};

struct invocation {
    uint64_t word_breaks;
    uint64_t pid; /* 0 unless it is a task */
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

static struct invocation *invocation_of(const struct process_record *process)
{
    return process_data(process, SECTION_EXPERIMENT);
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;

    (void)analysis;
    *invocation_of(digestion->record) =
        (struct invocation){process->word_breaks, process->task ? process->pid : 0};
    return 0;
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

static bool is_printable(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

static struct phrase quote_words(const char *command, uint64_t breaks)
{
    struct phrase quoted = {""};
    const char *word = command;

    for (const char *at = command; (at = strchr(at, ' ')); at++, breaks >>= 1) {
        if (breaks & 1) {
            phrase_add(&quoted, "%s ",
                       phrase_shell_word(phrase("%.*s", (int)(at - word), word).text).text);
            word = at + 1;
        }
    }
    phrase_add(&quoted, "%s", phrase_shell_word(word).text);
    return quoted;
}

/* The one that the user named, which may have become another by exec, as env and numactl do. */
static const struct process_record *first_program(const struct process_record *process)
{
    const struct process_record *first;

    while (process->parent)
        process = process->parent;
    if (invocation_of(process)->pid == 0)
        return process;
    first = process->node->processes;
    while (invocation_of(first)->pid != invocation_of(process)->pid)
        first++;
    return first;
}

static struct phrase command_of(const struct process_record *process)
{
    struct phrase quoted;
    uint64_t breaks;
    unsigned blanks = 0;

    process = first_program(process);
    breaks = invocation_of(process)->word_breaks;
    for (const char *at = process->command; *at; at++)
        blanks += *at == ' ';
    quoted = quote_words(process->command, breaks);
    if (!process->task || !*process->command || !is_printable(process->command)
        || blanks > WORD_BREAKS_MAX || (blanks > 0 && !breaks)
        || strlen(quoted.text) > COMMAND_BYTES_MAX)
        return phrase("COMMAND");
    return quoted;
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
                   command_of(run->processes[0]).text);
    else
        phrase_add(&text, "srun --profile=%s -N%u -n%u %s", experiment->mode, step->step_nodes,
                   step->step_tasks, command_of(run->processes[0]).text);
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
    .process_size = sizeof(struct invocation),
    .run_size = sizeof(struct submission),
    .prepare = prepare,
    .digest = digest,
    .digests_plumbing = true,
    .merge = merge,
    .to_json = to_json,
    .text = &experiment_text,
};
