/* Each writer follows the list of columns in its sql/queries/merge/copy_*.sql. */
#include "ingest/merge/merged_rows.h"

#include "analysis/core/by_rank.h"
#include "analysis/report/report.h"
#include "analysis/sections/nodes/nodes.h"
#include "analysis/sections/workload/workload.h"
#include "ingest/db/copy.h"
#include "sql.h"

struct row_writer {
    struct copy copy;
    const struct job_key *key;
    uint32_t run_number;
};

typedef void run_writer(struct row_writer *writer, const struct run *run);

static void write_figure(struct copy *copy, double value)
{
    copy_double(copy, report_round(value));
}

static void write_text_if_any(struct copy *copy, const char *text)
{
    if (*text)
        copy_text(copy, text);
    else
        copy_null(copy);
}

static void write_spread(struct copy *copy, const struct spread *spread)
{
    write_figure(copy, spread->min);
    write_figure(copy, spread->mean);
    write_figure(copy, spread->max);
}

static void write_imbalance(struct copy *copy, const struct imbalance *imbalance)
{
    write_figure(copy, imbalance->seconds);
    write_figure(copy, imbalance->pct);
    write_figure(copy, imbalance->noise_s);
}

static void start_job_row(struct copy *copy, const struct job_key *key)
{
    copy_row(copy);
    copy_bigint(copy, (uint64_t)key->stored_id);
    copy_date(copy, key->filed_on);
}

static struct copy *start_row(struct row_writer *writer)
{
    struct copy *copy = &writer->copy;

    start_job_row(copy, writer->key);
    copy_integer(copy, writer->run_number);
    return copy;
}

static void write_run(struct row_writer *writer, const struct run *run)
{
    struct copy *copy = start_row(writer);

    copy_text(copy, run->program);
    copy_text(copy, run->command);
    write_text_if_any(copy, run->mpi_library);
    write_text_if_any(copy, workload_of(run)->cpu_model);
    copy_bool(copy, run->uses_mpi);
    copy_bool(copy, !run_has_ranks(run));
    copy_integer(copy, run->ranks);
    copy_integer(copy, run->ranks_reported);
    copy_integer(copy, nodes_of(run)->count);
    copy_integer(copy, run->threads);
    copy_time(copy, run->start_us);
    copy_bigint(copy, run->quality.samples);
    write_figure(copy, run->elapsed_s);
    write_figure(copy, run->cpu_s);
    write_figure(copy, nodes_of(run)->allocated_core_s);
    write_figure(copy, run->time_s);
    write_figure(copy, run->activity_s[ACTIVITY_COMPUTE]);
    write_figure(copy, run->activity_s[ACTIVITY_MPI]);
    write_figure(copy, run->activity_s[ACTIVITY_IO]);
    write_figure(copy, run->activity_s[ACTIVITY_BLOCKED]);
    write_figure(copy, run->core_wait_s);
    write_imbalance(copy, &run->imbalance);
    write_figure(copy, 100 * run->load_balance);
    write_figure(copy, 100 * run->communication_efficiency);
    write_figure(copy, 100 * run->parallel_efficiency);
}

/* Writes the field at `offset` of every rank's row as one array. */
static void write_rank_field(struct copy *copy, const struct run *run, enum copy_type type,
                             size_t offset)
{
    copy_array_begin(copy, type, run->ranks_reported);
    for (uint32_t i = 0; i < run->ranks_reported; i++) {
        const void *field = (const char *)&run->rank_rows[i] + offset;

        if (type == COPY_INTEGER)
            copy_integer(copy, *(const uint32_t *)field);
        else if (type == COPY_TEXT)
            copy_text(copy, *(const char *const *)field);
        else
            write_figure(copy, *(const double *)field);
    }
    copy_array_end(copy);
}

static void write_ranks(struct row_writer *writer, const struct run *run)
{
    static const struct {
        enum copy_type type;
        size_t offset;
    } fields[] = {
        {COPY_INTEGER, offsetof(struct rank_row, rank)},
        {COPY_TEXT, offsetof(struct rank_row, node)},
        {COPY_INTEGER, offsetof(struct rank_row, threads)},
        {COPY_DOUBLE, offsetof(struct rank_row, elapsed_s)},
        {COPY_DOUBLE, offsetof(struct rank_row, activity_s[ACTIVITY_COMPUTE])},
        {COPY_DOUBLE, offsetof(struct rank_row, activity_s[ACTIVITY_MPI])},
        {COPY_DOUBLE, offsetof(struct rank_row, activity_s[ACTIVITY_IO])},
        {COPY_DOUBLE, offsetof(struct rank_row, activity_s[ACTIVITY_BLOCKED])},
        {COPY_DOUBLE, offsetof(struct rank_row, core_wait_s)},
        {COPY_DOUBLE, offsetof(struct rank_row, blocked_s)},
        {COPY_DOUBLE, offsetof(struct rank_row, cpu_s)},
        {COPY_DOUBLE, offsetof(struct rank_row, user_s)},
        {COPY_DOUBLE, offsetof(struct rank_row, system_s)},
        {COPY_DOUBLE, offsetof(struct rank_row, peak_rss_kib)},
    };
    struct copy *copy = start_row(writer);

    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++)
        write_rank_field(copy, run, fields[i].type, fields[i].offset);
}

static void write_by_rank(struct copy *copy, const float *seconds, uint32_t count)
{
    if (!seconds) {
        copy_null(copy);
        return;
    }
    copy_array_begin(copy, COPY_REAL, count);
    copy_reals(copy, seconds, count);
    copy_array_end(copy);
}

static void write_functions(struct row_writer *writer, const struct run *run)
{
    struct by_rank times = {.run = run, .wanted = run->function_count};

    for (uint32_t i = 0; i < run->function_count; i++) {
        const struct function_row *function = &run->functions[i];
        struct copy *copy = start_row(writer);

        copy_integer(copy, i + 1);
        copy_text(copy, function->name);
        write_text_if_any(copy, function->library);
        copy_text(copy, group_name(function->group));
        write_spread(copy, &function->self_s);
        copy_integer(copy, function->self_s.max_rank);
        write_spread(copy, &function->total_s);
        write_imbalance(copy, &function->imbalance);
        write_figure(copy, function->blocked_s);
        write_figure(copy, function->all_threads_cpu_s);
        copy->failed |= by_rank_read(&times, i) < 0;
        write_by_rank(copy, times.self_s, run->ranks_reported);
        write_by_rank(copy, times.total_s, run->ranks_reported);
    }
    by_rank_release(&times);
}

static int fill_table(PGconn *db, const char *sql, run_writer *write, const struct merged_job *jobs,
                      size_t count, struct error *err)
{
    struct row_writer writer = {0};

    if (copy_begin(&writer.copy, db, sql, err) < 0)
        return -1;
    for (const struct merged_job *merged = jobs; merged < jobs + count; merged++) {
        writer.key = &merged->key;
        for (uint32_t i = 0; i < merged->job->run_count; i++) {
            writer.run_number = i + 1;
            write(&writer, &merged->job->runs[i]);
        }
    }
    return copy_end(&writer.copy, err);
}

static int write_reports(PGconn *db, const struct merged_job *jobs, size_t count, struct error *err)
{
    struct copy copy;

    if (copy_begin(&copy, db, sql_copy_reports, err) < 0)
        return -1;
    for (const struct merged_job *merged = jobs; merged < jobs + count; merged++) {
        start_job_row(&copy, &merged->key);
        copy_bytes(&copy, merged->report.data, merged->report.size);
        copy_text(&copy, merged->notes);
    }
    return copy_end(&copy, err);
}

int merged_rows_write(PGconn *db, const struct merged_job *jobs, size_t count, struct error *err)
{
    if (fill_table(db, sql_copy_runs, write_run, jobs, count, err) < 0
        || fill_table(db, sql_copy_ranks, write_ranks, jobs, count, err) < 0
        || fill_table(db, sql_copy_functions, write_functions, jobs, count, err) < 0)
        return -1;
    return write_reports(db, jobs, count, err);
}
