#include "ingest/merge/report_notes.h"

#include "analysis/report/reading.h"
#include "ingest/json_text.h"

static json_t *mpi_calls_of(const json_t *run)
{
    json_t *calls = json_array();
    json_t *call;
    size_t i;

    json_array_foreach(value_at(run, "calls"), i, call) {
        if (text_at_is(call, "group", "MPI") && json_array_append(calls, call) < 0) {
            json_decref(calls);
            return NULL;
        }
    }
    return calls;
}

/* NULL leaves the key out. */
static json_t *unless_null(json_t *value)
{
    return json_is_null(value) ? NULL : value;
}

static json_t *note_of(const json_t *run)
{
    const json_t *quality = value_at(run, "quality");

    return json_pack(
        "{s:O*, s:O*, s:O*, s:O*, s:O*, s:O*, s:O*, s:O*, s:O*, s:O*, s:O*, s:o}", "busiest_rank",
        value_at(value_at(run, "useful_s"), "max_rank"), "workload", value_at(run, "workload"),
        "ending", value_at(run, "ending"), "findings", value_at(run, "findings"), "libraries",
        value_at(run, "libraries"), "interpreter", value_at(run, "interpreter"), "packages",
        value_at(run, "packages"), "vectors", value_at(run, "vectors"), "samples_dropped",
        value_at(quality, "samples_dropped"), "stacks_cut", value_at(quality, "stacks_cut"), "gpus",
        unless_null(value_at(run, "gpus")), "calls", mpi_calls_of(run));
}

static bool add_gpu_time(json_t *notes, const json_t *gpus)
{
    json_t *time;

    if (!json_is_object(gpus))
        return true;
    time = json_pack("{s:O*, s:O*, s:O*}", "held_s", value_at(gpus, "held_s"), "busy_s",
                     value_at(gpus, "busy_s"), "idle_s", value_at(gpus, "idle_s"));
    return json_object_set_new(notes, "gpus", time) == 0;
}

char *report_notes(const json_t *report)
{
    json_t *runs = json_array();
    json_t *notes =
        json_pack("{s:O*, s:o}", "overhead_cpu_s",
                  value_at(value_at(report, "quality"), "overhead_cpu_s"), "runs", runs);
    bool whole = notes && add_gpu_time(notes, value_at(report, "gpus"));
    const json_t *run;
    char *text;
    size_t i;

    json_array_foreach(value_at(report, "runs"), i, run)
        whole = whole && json_array_append_new(runs, note_of(run)) == 0;
    text = whole ? json_text(notes) : NULL;
    json_decref(notes);
    return text;
}
