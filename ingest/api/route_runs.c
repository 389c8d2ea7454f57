/* The details of one run: GET /api/v1/trees/JOBID, /api/v1/ranks/JOBID and /api/v1/exports/JOBID.
 * Stacks are not stored apart from the uploads, so each request reads them from those. */
#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/export/tree.h"
#include "analysis/report/fields.h"
#include "analysis/report/report.h"
#include "common/base/files.h"
#include "ingest/api/lanes.h"
#include "ingest/api/route_jobs.h"
#include "ingest/api/routes.h"
#include "ingest/http/download.h"
#include "sql.h"

#define TREE_MOST_NODES 64
#define LAUNCH_S 60 /* within which all of a run's nodes start */
#define MAP_MOST_COLUMNS 400
#define MAP_MOST_FUNCTIONS 20
#define EXPORT_MAX_BYTES (16 * MIB)       /* of uploads */
#define EXPORT_MAX_NAME_BYTES (256 * MIB) /* in all frames of all stacks */
#define LARGE_BYTES (2 * MIB) /* after more uploads than this, memory goes back to the system */

/* Start from stacks_of(). */
struct loaded_stacks {
    struct job_key key;
    int64_t step_id;
    int64_t run;
    int64_t rank;
    PGresult *picked; /* of pick_nodes.sql; NULL if all nodes are read */
    struct buffer uploads;
    struct exporter *exporter;
};

static struct loaded_stacks stacks_of(const PGresult *found, int64_t step_id, int64_t run)
{
    return (struct loaded_stacks){
        .key = job_key_read(found), .step_id = step_id, .run = run, .rank = ANY};
}

static void stacks_release(struct loaded_stacks *stacks)
{
    bool large = stacks->uploads.size > LARGE_BYTES;

    exporter_destroy(stacks->exporter);
    buffer_release(&stacks->uploads);
    PQclear(stacks->picked);
    if (large)
        malloc_trim(0);
}

/* Sets `*second` if the request chooses the second word. */
static int read_choice(struct request *request, const char *name, const char *first_word,
                       const char *second_word, bool *second)
{
    const char *word = request_text(request, name);

    if (word && strcmp(word, second_word) == 0)
        *second = true;
    else if (word && strcmp(word, first_word) != 0)
        return request_refuse(request, MHD_HTTP_BAD_REQUEST, "%s must be %s or %s, not '%.64s'",
                              name, first_word, second_word, word);
    return 0;
}

/* Asks about a run's stored rows, once those are merged. No row means no such ranks. */
static PGresult *ask_about_run(struct request *request, const PGresult *found, const char *sql,
                               const struct db_params *params)
{
    PGresult *rows;
    struct error err;

    if (lanes_merge_if_stale(request, found, NEED_ROWS) < 0)
        return NULL;
    rows = db_query_unprepared(request->db, sql, params, &err);
    if (!rows) {
        request_fail(request, &err);
        return NULL;
    }
    if (PQntuples(rows) > 0)
        return rows;
    PQclear(rows);
    request_refuse(request, MHD_HTTP_NOT_FOUND, "job %s has no profile of that run or rank",
                   request->rest);
    return NULL;
}

static int pick_nodes(struct request *request, const PGresult *found, struct loaded_stacks *stacks)
{
    struct db_params params = {0};

    job_key_add(&params, &stacks->key);
    db_add_number(&params, stacks->run);
    db_add_number_if(&params, stacks->rank != ANY, stacks->rank);
    db_add_number(&params, TREE_MOST_NODES);
    stacks->picked = ask_about_run(request, found, sql_pick_nodes, &params);
    return stacks->picked ? 0 : -1;
}

static int refuse_as_too_large(struct request *request)
{
    return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                          "the stacks of job %s are too large for the server to work on: ask for "
                          "one step, or use siteprof export",
                          request->rest);
}

static int read_stacks(struct request *request, struct loaded_stacks *stacks, size_t max_bytes)
{
    uint32_t step_id = (uint32_t)stacks->step_id;
    struct portion portion = {stacks->key, stacks->step_id,
                              stacks->picked ? db_text(stacks->picked, 0, "nodes") : NULL};
    struct db_params params = {0};
    struct weight weight;
    struct error err;
    int count;

    if (lanes_weigh(request, &portion, &weight) < 0)
        return -1;
    if (weight.bytes > (int64_t)max_bytes)
        return refuse_as_too_large(request);
    if (lanes_enter(request, &weight, false) < 0)
        return -1;
    portion_add(&params, &portion);
    count = db_visit(request->db, sql_read_uploads, &params, route_append_upload, &stacks->uploads,
                     &err);
    if (count < 0)
        return request_fail(request, &err);
    if (count == 0 && stacks->step_id != ANY)
        return request_refuse(request, MHD_HTTP_NOT_FOUND, "no profile of that step is kept");
    if (count == 0)
        return request_refuse(request, MHD_HTTP_GONE,
                              "the stacks of job %s are no longer kept: the site deletes them some "
                              "time after a job, and keeps its report",
                              request->rest);
    stacks->exporter = exporter_create(&stacks->uploads, request->server->rules,
                                       stacks->step_id != ANY ? &step_id : NULL, &err);
    return stacks->exporter ? 0 : request_fail(request, &err);
}

static bool is_stored_figure(double figure, const PGresult *picked, const char *column)
{
    const char *stored = db_text(picked, 0, column);

    return stored ? report_round(figure) == strtod(stored, NULL) : isnan(figure);
}

/* The run's row of the rank that was picked, or NULL. */
static const struct rank_row *find_picked_rank(const struct run *run, const PGresult *picked)
{
    int64_t rank = db_number(picked, 0, "rank");

    if (strcmp(run->program, db_text(picked, 0, "program")) != 0)
        return NULL;
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct rank_row *row = &run->rank_rows[i];

        if (row->rank == rank)
            return strcmp(row->node, db_text(picked, 0, "node")) == 0 ? row : NULL;
    }
    return NULL;
}

static bool is_picked_run(const struct run *run, const PGresult *picked)
{
    const struct rank_row *row = find_picked_rank(run, picked);

    return row && is_stored_figure(row->elapsed_s, picked, "elapsed_s")
           && is_stored_figure(row->cpu_s, picked, "cpu_s");
}

/* A large job's rows may be a snapshot behind its uploads. */
static bool has_run_on(const struct run *run, const PGresult *picked)
{
    const struct rank_row *row = find_picked_rank(run, picked);
    double start_s = strtod(db_text(picked, 0, "start"), NULL);

    return row && row->ending.kind == ENDING__RUNNING
           && fabs((double)run->start_us / 1e6 - start_s) < LAUNCH_S
           && row->elapsed_s >= strtod(db_text(picked, 0, "elapsed_s") ?: "0", NULL);
}

/* Runs are numbered by size, which differs on a part of the nodes. So the run is known by a rank
 * whose figures are the stored ones; or else as the only one that has run on from them. */
static int find_picked_run(struct request *request, struct loaded_stacks *stacks)
{
    const struct job *job = exporter_job(stacks->exporter);
    size_t running_count = 0;
    int64_t running = 0;

    if ((size_t)stacks->run <= job->run_count
        && is_picked_run(&job->runs[stacks->run - 1], stacks->picked))
        return 0;
    for (stacks->run = 1; (size_t)stacks->run <= job->run_count; stacks->run++) {
        if (is_picked_run(&job->runs[stacks->run - 1], stacks->picked))
            return 0;
        if (has_run_on(&job->runs[stacks->run - 1], stacks->picked)) {
            running = stacks->run;
            running_count++;
        }
    }
    stacks->run = running;
    if (running_count == 1)
        return 0;
    return request_refuse(request, MHD_HTTP_CONFLICT,
                          "the stacks of job %s do not match its report; if it is still running, "
                          "ask again",
                          request->rest);
}

static int choose(struct request *request, const struct loaded_stacks *stacks)
{
    uint32_t rank = (uint32_t)stacks->rank;
    struct error err;

    if (exporter_choose(stacks->exporter, (uint32_t)stacks->run, stacks->rank != ANY ? &rank : NULL,
                        &err)
        < 0)
        return request_not_found(request, &err);
    return 0;
}

static int send_tree(struct request *request, const struct loaded_stacks *stacks,
                     struct tree_options options)
{
    uint32_t rank = (uint32_t)stacks->rank;
    struct fields tree;
    struct error err;

    if (options.gpu && exporter_choose_gpu(stacks->exporter, &err) < 0)
        return request_not_found(request, &err);
    options.run = (uint32_t)stacks->run;
    options.rank = stacks->rank != ANY ? &rank : NULL;
    tree.json = tree_to_json(stacks->exporter, &options, &err);
    if (!tree.json)
        return request_fail(request, &err);
    if (stacks->picked)
        put_figure(&tree, "start", strtod(db_text(stacks->picked, 0, "start"), NULL));
    return request_answer_json(request, tree.json);
}

static int answer_with_tree(struct request *request, const PGresult *found, int64_t step_id)
{
    struct loaded_stacks stacks = stacks_of(found, step_id, 1);
    struct tree_options options = {0};
    int result = -1;

    if (route_choose_run(request, found, step_id, &stacks.run) == 0
        && request_number(request, "rank", 0, LIMIT_RANKS, &stacks.rank) == 0
        && read_choice(request, "stacks", "charged", "raw", &options.raw) == 0
        && read_choice(request, "threads", "main", "all", &options.all_threads) == 0
        && read_choice(request, "metric", "time", "gpu", &options.gpu) == 0
        && (step_id != ANY || pick_nodes(request, found, &stacks) == 0)
        && read_stacks(request, &stacks, PROFILES_MAX_BYTES) == 0
        && (!stacks.picked || find_picked_run(request, &stacks) == 0)
        && choose(request, &stacks) == 0)
        result = send_tree(request, &stacks, options);
    stacks_release(&stacks);
    return result;
}

int route_get_tree(struct request *request)
{
    static const char *const parameters[] = {JOB_PARAMETERS, "step",    "run",    "rank",
                                             "stacks",       "threads", "metric", NULL};

    return route_serve_job(request, parameters, answer_with_tree);
}

static int answer_with_rank_map(struct request *request, const PGresult *found, int64_t step_id)
{
    struct job_key key = job_key_read(found);
    struct db_params params = {0};
    int64_t run = 1;
    int64_t first = 0;
    int64_t last = LIMIT_RANKS;
    PGresult *map;
    int result;

    if (route_choose_run(request, found, step_id, &run) < 0
        || request_number(request, "first", 0, LIMIT_RANKS, &first) < 0
        || request_number(request, "last", first, LIMIT_RANKS, &last) < 0)
        return -1;
    job_key_add(&params, &key);
    db_add_number(&params, run);
    db_add_number(&params, first);
    db_add_number(&params, last);
    db_add_number(&params, MAP_MOST_COLUMNS);
    db_add_number(&params, MAP_MOST_FUNCTIONS);
    if (!(map = ask_about_run(request, found, sql_read_rank_map, &params)))
        return -1;
    result = request_answer_json(request, json_loads(db_text(map, 0, "answer"), 0, NULL));
    PQclear(map);
    return result;
}

int route_get_ranks(struct request *request)
{
    static const char *const parameters[] = {JOB_PARAMETERS, "run", "first", "last", NULL};

    return route_serve_job(request, parameters, answer_with_rank_map);
}

static int count_name_bytes(void *context, const struct exported_thread *thread, struct error *err)
{
    uint32_t frames[LIMIT_STACK_DEPTH + 1];
    size_t *bytes = context;

    for (size_t i = 0; i < thread->stack_count; i++) {
        *bytes += strlen(thread->program);
        for (size_t k = export_frames(thread, thread->stacks[i].call, frames); k > 0; k--)
            *bytes += strlen(thread->functions[thread->calls[frames[k - 1]].function].name) + 1;
        if (*bytes > EXPORT_MAX_NAME_BYTES)
            return error_set(err, "too large");
    }
    return 0;
}

/* A small upload can hold many deep stacks, which an export spells out one by one. */
static int check_export_size(struct request *request, const struct loaded_stacks *stacks)
{
    static const struct export_format counter = {.add_thread = count_name_bytes};
    size_t bytes = 0;
    struct error err;

    if (exporter_visit(stacks->exporter, &counter, &bytes, &err) == 0)
        return 0;
    return bytes > EXPORT_MAX_NAME_BYTES ? refuse_as_too_large(request)
                                         : request_fail(request, &err);
}

static int send_export(struct request *request, const struct loaded_stacks *stacks,
                       const struct export_format *format)
{
    int fd = memfd_create("export", MFD_CLOEXEC);
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
    struct error err;
    int result = out ? exporter_write(stacks->exporter, format, NULL, out, &err) : 0;

    if (result == 0 && (!out || fflush(out) != 0 || ferror(out)))
        result = error_set(&err, "cannot hold an export (%s)", strerror(errno));
    result = result == 0 ? download_answer(request, fd) : request_fail(request, &err);
    if (out)
        fclose(out);
    else
        close_if_open(fd);
    return result;
}

static int answer_with_export(struct request *request, const PGresult *found, int64_t step_id)
{
    struct loaded_stacks stacks = stacks_of(found, step_id, 0);
    bool pprof = false;
    int result = -1;

    if (route_choose_run(request, found, step_id, &stacks.run) == 0
        && read_choice(request, "format", "folded", "pprof", &pprof) == 0
        && read_stacks(request, &stacks, EXPORT_MAX_BYTES) == 0 && choose(request, &stacks) == 0
        && check_export_size(request, &stacks) == 0)
        result = send_export(request, &stacks, pprof ? &export_pprof : &export_folded);
    stacks_release(&stacks);
    return result;
}

int route_get_export(struct request *request)
{
    static const char *const parameters[] = {JOB_PARAMETERS, "step", "run", "format", NULL};

    return route_serve_job(request, parameters, answer_with_export);
}
