#include "ingest/slurm/slurm_record.h"

#include <string.h>

#include "common/base/limits.h"
#include "common/base/text.h"

/* How far a node's clock may be from the controller's. Beyond it the facts stay unknown. */
#define SKEW_S 30

enum {
    FIELD_JOB_ID,
    FIELD_UID,
    FIELD_ACCOUNT,
    FIELD_PARTITION,
    FIELD_STATE,
    FIELD_START,
    FIELD_END,
    FIELD_RESTARTS,
    FIELD_BATCH,
    FIELD_COUNT,
};

static int64_t number_or(const char *text, int64_t fallback)
{
    uint64_t number;

    return text_to_number(text, LIMIT_TIME_US, &number) ? (int64_t)number : fallback;
}

static const char *text_or_null(char *text)
{
    text_make_printable(text, LIMIT_TEXT_BYTES);
    return *text && strcmp(text, "(null)") != 0 ? text : NULL;
}

static const char *final_state_of(char *state)
{
    static const char *const finals[] = {"BOOT_FAIL", "CANCELLED", "COMPLETED",     "DEADLINE",
                                         "FAILED",    "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED",
                                         "REQUEUED",  "TIMEOUT"};

    state[strcspn(state, " ")] = '\0'; /* sacct says "CANCELLED by 1000" */
    for (size_t i = 0; i < sizeof finals / sizeof finals[0]; i++)
        if (strcmp(state, finals[i]) == 0)
            return finals[i];
    return NULL;
}

bool slurm_record_parse(struct slurm_record *record, char *line)
{
    char *fields[FIELD_COUNT];
    bool from_squeue;

    for (int i = 0; i < FIELD_COUNT; i++)
        fields[i] = strsep(&line, "|");
    /* A '|' in a name would shift the fields. Only squeue ends its lines with one. */
    from_squeue = line && !*line;
    if (!fields[FIELD_END] || (fields[FIELD_RESTARTS] && !from_squeue))
        return false;
    *record = (struct slurm_record){
        .job_id = number_or(fields[FIELD_JOB_ID], -1),
        .uid = number_or(fields[FIELD_UID], -1),
        .restart_count = number_or(fields[FIELD_RESTARTS], -1),
        .start_s = number_or(fields[FIELD_START], 0),
        .account = text_or_null(fields[FIELD_ACCOUNT]),
        .partition = text_or_null(fields[FIELD_PARTITION]),
        .final_state = final_state_of(fields[FIELD_STATE]),
        .running = strcmp(fields[FIELD_STATE], "RUNNING") == 0
                   || strcmp(fields[FIELD_STATE], "SUSPENDED") == 0,
    };
    if (record->final_state)
        record->end_s = number_or(fields[FIELD_END], 0);
    else
        record->script_running = number_or(fields[FIELD_BATCH], 0) > 0;
    return record->job_id >= 0 && record->uid >= 0;
}

/* How far the question's start lies outside the time that the record's job ran. */
static int64_t distance_s(const struct slurm_question *question, const struct slurm_record *record)
{
    if (record->start_s == 0)
        return INT64_MAX;
    if (question->start_s < record->start_s)
        return record->start_s - question->start_s;
    if (record->final_state && question->start_s > record->end_s)
        return question->start_s - record->end_s;
    return 0;
}

bool slurm_record_find(const struct slurm_question *question, const struct slurm_record *records,
                       size_t count, struct slurm_record *answer)
{
    int64_t nearest_s = SKEW_S;
    bool found = false;

    for (const struct slurm_record *record = records; record < records + count; record++) {
        if (record->job_id != question->job_id || record->uid != question->uid)
            continue;
        if (record->restart_count > question->restart_count) {
            /* squeue shows only the latest attempt, which may be in another partition. */
            *answer = (struct slurm_record){.account = record->account, .final_state = "REQUEUED"};
            return true;
        }
        /* A lower count is no bar: a job inherits the variable from a requeued one that submits it.
         */
        if (distance_s(question, record) <= nearest_s) {
            nearest_s = distance_s(question, record);
            *answer = *record;
            found = true;
        }
    }
    return found;
}
