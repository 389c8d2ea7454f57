#include "ingest/slurm/slurm.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "ingest/slurm/command.h"
#include "ingest/slurm/slurm_record.h"
#include "sql.h"

#define JOBS_AT_ONCE 5000
#define COMMAND_WAIT_MS 20000

struct inquiry {
    PGconn *db;
    const struct cluster *cluster;
    int stop_fd;
    PGresult *jobs;
    bool answered[JOBS_AT_ONCE];
    int open_count;
    size_t records_read;
    char jobs_option[sizeof "--jobs=" + JOBS_AT_ONCE * sizeof "4294967295"];
};

static void list_open_jobs(struct inquiry *inquiry)
{
    char *end = stpcpy(inquiry->jobs_option, "--jobs=");

    for (int row = 0; row < PQntuples(inquiry->jobs); row++)
        if (!inquiry->answered[row])
            end += sprintf(end, "%" PRIu32 ",", (uint32_t)db_number(inquiry->jobs, row, "job_id"));
    end[-1] = '\0';
}

static int record_answer(struct inquiry *inquiry, int row, const struct slurm_record *answer,
                         struct error *err)
{
    struct db_params params = {0};

    inquiry->answered[row] = true;
    inquiry->open_count--;
    db_add_text(&params, db_text(inquiry->jobs, row, "stored_id"));
    db_add_text(&params, answer->account);
    db_add_text(&params, answer->partition);
    db_add_text(&params, answer->final_state);
    db_add_bool(&params, answer->script_running);
    db_add_bool(&params, answer->running);
    return db_run(inquiry->db, sql_record_slurm_answer, &params, err);
}

static int record_unknown(const struct inquiry *inquiry, struct error *err)
{
    char *ids = malloc((size_t)inquiry->open_count * sizeof "9223372036854775807");
    char *end = ids;
    struct db_params params = {0};
    int result;

    if (!ids)
        return error_set(err, "out of memory for Slurm's answer");
    for (int row = 0; row < PQntuples(inquiry->jobs); row++)
        if (!inquiry->answered[row])
            end += sprintf(end, "%s,", db_text(inquiry->jobs, row, "stored_id"));
    end[-1] = '\0';
    db_add_text(&params, ids);
    result = db_run(inquiry->db, sql_record_unknown_jobs, &params, err);
    free(ids);
    return result;
}

static int record_matches(struct inquiry *inquiry, const struct slurm_record *records, size_t count,
                          struct error *err)
{
    for (int row = 0; row < PQntuples(inquiry->jobs); row++) {
        struct slurm_question question = {
            .job_id = db_number(inquiry->jobs, row, "job_id"),
            .uid = db_number(inquiry->jobs, row, "uid"),
            .restart_count = db_number(inquiry->jobs, row, "restart_count"),
            .start_s = db_number(inquiry->jobs, row, "start_s"),
        };
        struct slurm_record answer;

        if (!inquiry->answered[row] && slurm_record_find(&question, records, count, &answer)
            && record_answer(inquiry, row, &answer, err) < 0)
            return -1;
    }
    return 0;
}

static int read_output(struct inquiry *inquiry, char *output, struct error *err)
{
    struct slurm_record *records;
    size_t lines = 1;
    size_t count = 0;
    char *line;
    int result;

    for (const char *at = output; *at; at++)
        lines += *at == '\n';
    records = calloc(lines, sizeof *records);
    if (!records)
        return error_set(err, "out of memory for Slurm's answer");
    while ((line = strsep(&output, "\n")))
        count += slurm_record_parse(&records[count], line);
    inquiry->records_read += count;
    result = record_matches(inquiry, records, count, err);
    free(records);
    return result;
}

/* `harmless` is what the command says when it fails only because it has nothing to tell. */
static int ask(struct inquiry *inquiry, const char *const argv[], const char *harmless,
               struct error *err)
{
    struct buffer output = {0};
    int result;

    if (inquiry->open_count == 0)
        return 0;
    list_open_jobs(inquiry);
    result = command_run(argv, inquiry->cluster->slurm_conf, deadline_in(COMMAND_WAIT_MS),
                         inquiry->stop_fd, &output, err);
    if (result == 0)
        result = read_output(inquiry, output.data, err);
    else if (output.data && strstr(output.data, harmless))
        result = 0;
    buffer_release(&output);
    return result;
}

static int inquire(struct inquiry *inquiry, struct error *err)
{
    /* For more than one job squeue fetches the whole queue anyway, and so we learn its size. */
    const char *one_job = inquiry->open_count == 1 ? inquiry->jobs_option : NULL;
    const char *const squeue[] = {"squeue",      "--noheader", "--all", "--states=all",
                                  SQUEUE_FORMAT, one_job,      NULL};
    const char *const sacct[] = {"sacct",         "--noheader",         "--parsable2",
                                 "--allocations", "--duplicates",       "--allusers",
                                 SACCT_FORMAT,    inquiry->jobs_option, NULL};
    int result = ask(inquiry, squeue, "Invalid job id", err);

    if (result == 0)
        result = ask(inquiry, sacct, "storage is disabled", err);
    if (inquiry->open_count > 0 && record_unknown(inquiry, err) < 0)
        return -1;
    return result;
}

int slurm_ask_about_due_jobs(PGconn *db, const struct cluster *cluster, int stop_fd,
                             struct error *err)
{
    struct inquiry inquiry = {.db = db, .cluster = cluster, .stop_fd = stop_fd};
    struct db_params params = {0};
    int result;

    db_add_text(&params, cluster->name);
    db_add_number(&params, JOBS_AT_ONCE);
    inquiry.jobs = db_query(db, sql_claim_slurm_questions, &params, err);
    if (!inquiry.jobs)
        return -1;
    inquiry.open_count = PQntuples(inquiry.jobs);
    result = inquire(&inquiry, err);
    PQclear(inquiry.jobs);
    if (result < 0)
        error_set(err, "cannot ask Slurm about jobs of %s: %s", cluster->name, err->text);
    return result < 0 ? -1 : (int)inquiry.records_read;
}
