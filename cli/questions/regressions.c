#include "cli/questions/regressions.h"

#include "cli/questions/cells.h"
#include "common/site/answer.h"

#define NAMES_SHOWN 3

static struct phrase change_of(const json_t *row)
{
    struct phrase change =
        phrase("%+.0f%% (%.0f to %.0f)", answer_figure(row, "change_pct"),
               answer_figure(row, "change_low_pct"), answer_figure(row, "change_high_pct"));

    if (answer_text_is(row, "state", "gone") || answer_text_is(row, "state", "acknowledged"))
        phrase_add(&change, ", %s", answer_text(row, "state"));
    return change;
}

static struct phrase cause_of(const json_t *row)
{
    size_t causes = json_array_size(answer_value(row, "changed"));
    struct phrase cause = phrase("%s", causes ? answer_text(row, "cause") : "nothing known");

    if (causes > 1)
        phrase_add(&cause, " +%zu", causes - 1);
    return cause;
}

static struct phrase list_names(const json_t *names)
{
    size_t count = json_array_size(names);
    struct phrase list = {""};

    for (size_t i = 0; i < count && i < NAMES_SHOWN; i++)
        phrase_add(&list, "%s%s", i ? "," : "", json_string_value(json_array_get(names, i)) ?: "");
    if (count > NAMES_SHOWN)
        phrase_add(&list, " +%zu", count - NAMES_SHOWN);
    return list;
}

static struct phrase users_of(const json_t *row)
{
    return list_names(answer_value(row, "users"));
}

static struct phrase programs_of(const json_t *row)
{
    return list_names(answer_value(row, "programs"));
}

/* The arguments for `siteprof compare`, which by itself takes a job's largest run. */
static struct phrase jobs_to_compare(const json_t *row)
{
    struct phrase jobs =
        phrase("%lld %lld", answer_count(row, "job_before"), answer_count(row, "job_after"));

    if (!answer_count(row, "job_before"))
        return phrase("- %lld", answer_count(row, "job_after"));
    if (answer_count(row, "run_before") > 1)
        phrase_add(&jobs, " --run-a %lld", answer_count(row, "run_before"));
    if (answer_count(row, "run_after") > 1)
        phrase_add(&jobs, " --run-b %lld", answer_count(row, "run_after"));
    return jobs;
}

const struct question_command regressions_question = {
    .name = "regressions",
    .summary = "list what has got slower, when and why",
    .about =
        "Lists what has got slower and stayed so, among runs of one program and workload:\n"
        "since when, by how much (with a 95% interval), in which function, what changed then,\n"
        "and the extra core-hours. The dates select by when it began.",
    .examples = "siteprof regressions\n"
                "siteprof regressions --state all --program lmp\n"
                "siteprof regressions --check --since 7d >found || mail -s slower ada <found",
    .if_empty = "No such change was found.",
    .has_check = true,
    .columns =
        {
            {"Id", "id", .kind = CELL_COUNT},
            {"Since", "since", .kind = CELL_LABEL, .format = day_of},
            {"Program", "program", .kind = CELL_TEXT},
            {"Change", "change_pct", .kind = CELL_LABEL, .format = change_of},
            {"Function", "function", .kind = CELL_FUNCTION},
            {"Suspect", "cause", .kind = CELL_TEXT, .format = cause_of},
            {"Users", "users", .kind = CELL_TEXT, .format = users_of},
            {"Core-h", "extra_core_hours", .kind = CELL_AMOUNT},
            {"Compare", "job_after", .kind = CELL_LABEL, .format = jobs_to_compare},
            {"Note", "note", CELL_TEXT, .optional = true, .blank = true},
        },
};

const struct question_command site_events_question = {
    .name = "site-events",
    .summary = "list the causes that slowed several workloads",
    .about = "Lists each cause that made several series slower, once: a build of a library or a\n"
             "program, a kernel, a module, or a date on which they slowed for no known reason.",
    .examples = "siteprof site-events\n"
                "siteprof site-events --state all --since 90d",
    .if_empty = "No cause has hit several series.",
    .columns =
        {
            {"Since", "since", .kind = CELL_LABEL, .format = day_of},
            {"Cause", "cause", .kind = CELL_TEXT},
            {"Function", "function", .kind = CELL_FUNCTION},
            {"Change%", "change_pct", .kind = CELL_CHANGE},
            {"Series", "series", .kind = CELL_COUNT},
            {"Programs", "programs", .kind = CELL_TEXT, .format = programs_of},
            {"Users", "users", .kind = CELL_TEXT, .format = users_of},
            {"Core-h", "extra_core_hours", .kind = CELL_AMOUNT},
        },
};
