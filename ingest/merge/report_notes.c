#include "ingest/merge/report_notes.h"

#include "analysis/report/reading.h"
#include "analysis/report/report.h"

static json_t *mpi_calls_of(const json_t *run)
{
    json_t *calls = json_array();
    json_t *call;
    size_t i;

    json_array_foreach(json_object_get(run, "calls"), i, call) {
        if (text_at_is(call, "group", "MPI") && json_array_append(calls, call) < 0) {
            json_decref(calls);
            return NULL;
        }
    }
    return calls;
}

static json_t *note_of(const json_t *run)
{
    const json_t *quality = json_object_get(run, "quality");

    return json_pack("{s:O*, s:O*, s:O*, s:O*, s:O*, s:O*, s:o}", "workload",
                     json_object_get(run, "workload"), "ending", json_object_get(run, "ending"),
                     "findings", json_object_get(run, "findings"), "libraries",
                     json_object_get(run, "libraries"), "samples_dropped",
                     json_object_get(quality, "samples_dropped"), "stacks_cut",
                     json_object_get(quality, "stacks_cut"), "calls", mpi_calls_of(run));
}

char *report_notes(const json_t *report)
{
    json_t *runs = json_array();
    json_t *notes = json_pack("{s:O*, s:o}", "overhead_cpu_s",
                              json_object_get(json_object_get(report, "quality"), "overhead_cpu_s"),
                              "runs", runs);
    bool whole = notes != NULL;
    const json_t *run;
    char *text;
    size_t i;

    json_array_foreach(json_object_get(report, "runs"), i, run)
        whole = whole && json_array_append_new(runs, note_of(run)) == 0;
    text = whole ? json_dumps(notes, REPORT_JSON_FLAGS | JSON_COMPACT) : NULL;
    json_decref(notes);
    return text;
}
