#include "analysis/report/derived.h"

#include "analysis/report/text_parts.h"
#include "common/base/hash.h"

#define RUN_ID_PREFIX 'r'
#define RUN_ID_DIGITS 8

/* A job that ended well may still have stopped a helper of its own with a signal. */
static bool was_stopped(const json_t *report, const json_t *run)
{
    const json_t *job = value_at(report, "job");
    const json_t *ending = value_at(run, "ending");

    if (flag_at(run, "failed") && !text_at_is(ending, "kind", "exit"))
        return true;
    if (text_at_is(job, "state", "COMPLETED") || text_at_is(job, "state", "RUNNING")
        || text_at_is(ending, "kind", "exec"))
        return false;
    return !text_at_is(ending, "kind", "exit")
           || (!text_at_is(job, "state", "FAILED") && count_at(ending, "code") != 0);
}

static double end_of(const json_t *run)
{
    return figure_at(run, "start") + figure_at(run, "elapsed_s");
}

size_t report_troubled_run(const json_t *report)
{
    const json_t *stopped = NULL;
    const json_t *run;
    size_t number = 0;
    size_t i;

    json_array_foreach(value_at(report, "runs"), i, run) {
        if (json_is_object(value_at(run, "crash")))
            return i + 1;
        if (was_stopped(report, run) && json_array_size(value_at(run, "stacks")) > 0
            && (!stopped || end_of(run) > end_of(stopped) + 1)) {
            stopped = run;
            number = i + 1;
        }
    }
    return number;
}

/* Of what a run has from its first moment on. `taken` holds the ids of the runs before it. */
static struct phrase make_id(const json_t *run, const json_t *taken)
{
    const json_t *first_rank = json_array_get(value_at(run, "rank_rows"), 0);
    uint64_t hash = hash_text(0, phrase("%.4f", figure_at(run, "start")).text);
    struct phrase id;

    hash = hash_text(hash, text_at(run, "kind"));
    hash = hash_number(hash, (uint64_t)count_at(first_rank, "step"));
    do {
        hash = hash_text(hash, text_at(run, "command"));
        id = phrase("%c%0*x", RUN_ID_PREFIX, RUN_ID_DIGITS, (unsigned)(hash ^ hash >> 32));
    } while (json_is_true(answer_value(taken, id.text)));
    return id;
}

static int derive_run(json_t *run, size_t number, json_t *taken)
{
    struct phrase id = make_id(run, taken);

    if (json_object_set_new(taken, id.text, json_true()) < 0
        || json_object_set_new(run, "id", json_string(id.text)) < 0
        || json_object_set_new(run, "number", json_integer((json_int_t)number)) < 0)
        return -1;
    return json_object_set_new(run, "outcome", json_string(run_ending(run).text));
}

int report_derive(json_t *report)
{
    json_int_t troubled = (json_int_t)report_troubled_run(report);
    json_t *taken = json_object();
    int result = json_object_set_new(value_at(report, "job"), "troubled_run",
                                     troubled ? json_integer(troubled) : json_null());
    json_t *run;
    size_t i;

    json_array_foreach(value_at(report, "runs"), i, run)
        result |= derive_run(run, i + 1, taken);
    json_decref(taken);
    return result;
}

bool is_run_id(const char *text)
{
    return text[0] == RUN_ID_PREFIX && strlen(text + 1) == RUN_ID_DIGITS
           && strspn(text + 1, "0123456789abcdef") == RUN_ID_DIGITS;
}

int report_find_run(const json_t *report, const char *id, size_t *number, struct error *err)
{
    const json_t *run;
    size_t i;

    json_array_foreach(value_at(report, "runs"), i, run) {
        if (text_at_is(run, "id", id)) {
            *number = i + 1;
            return 0;
        }
    }
    return error_set(err,
                     "there is no run %s: more of the job may have arrived, and made it part of "
                     "another run",
                     id);
}
