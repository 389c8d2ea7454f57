#include "cli/job/job_id.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analysis/report/step.h"
#include "common/base/text.h"

static bool is_range_of_tasks(const char *text)
{
    return text[0] == '[' && strcmp(text + 1 + strspn(text + 1, "0123456789,-:%"), "]") == 0;
}

/* Slurm gives a heterogeneous job's components ids that follow each other. */
static bool parse_job(char *text, struct job_id *id)
{
    char *task = text;
    char *component = strsep(&task, "_");
    const char *job = strsep(&component, "+");
    uint64_t number;
    uint64_t offset = 0;
    uint64_t task_number;

    if (!text_to_number(job, UINT32_MAX, &number) || (task && component)
        || (component && !text_to_number(component, UINT32_MAX - number, &offset)))
        return false;
    snprintf(id->text, sizeof id->text, "%" PRIu32, (uint32_t)(number + offset));
    if (!task || is_range_of_tasks(task))
        return true;
    if (!text_to_number(task, UINT32_MAX, &task_number))
        return false;
    snprintf(id->text, sizeof id->text, "%" PRIu32 "_%" PRIu32, (uint32_t)number,
             (uint32_t)task_number);
    return true;
}

/* A step's components are stored as one step. */
static bool parse_step(char *text, struct step_choice *step)
{
    char *component = text;
    const char *name = strsep(&component, "+");
    uint64_t ignored;

    step->given = true;
    return step_parse(name, &step->id)
           && (!component || text_to_number(component, UINT32_MAX, &ignored));
}

bool job_id_parse(const char *text, struct job_id *id)
{
    char copy[256];
    char *step = copy;

    *id = (struct job_id){0};
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return false;
    return parse_job(strsep(&step, "."), id) && (!step || parse_step(step, &id->step));
}
