/* A line on the hardware counters, or on why there are none. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/counters/counters.h"
#include "common/site/answer.h"

static const char *no_counters_text(const json_t *run)
{
    static const char *const reasons[][2] = {
        {"no_pmu", "not available on this node (no PMU)"},
        {"forbidden", "not allowed on this node (perf_event_paranoid)"},
        {"no_papi", "not available: the node has no working PAPI"},
        {"no_events", "not available: PAPI offers none of the events on this CPU"},
        {"in_use",
         "left to the program, which loads PAPI or LIKWID, or runs under a tool that counts"},
        {"turned_off", "turned off"},
        {"too_brief", "not available: no thread was seen computing for long enough"},
    };

    for (size_t i = 0; i < sizeof reasons / sizeof *reasons; i++) {
        if (text_at_is(run, "no_counters", reasons[i][0]))
            return reasons[i][1];
    }
    return "not available: PAPI could not attach to the program, or found no counter free";
}

static bool counts_any_precision(const json_t *counters)
{
    return answer_value(value_at(counters, "events"), "PAPI_FP_OPS") != NULL;
}

static void print_counters(struct page *page, const json_t *run)
{
    const json_t *counters = value_at(run, "counters");
    struct phrase text = {""};
    const json_t *value;
    const char *name;

    if (*text_at(run, "no_counters"))
        page_paragraph(page, "Counters", PAGE_LABEL_COLUMNS,
                       phrase("%s.", no_counters_text(run)).text);
    if (!json_is_object(counters))
        return;
    if (!isnan(figure_at(counters, "ipc")))
        phrase_add(&text, "%.2f instructions a cycle; ", figure_at(counters, "ipc"));
    if (!isnan(figure_at(counters, "gflops")))
        phrase_add(&text, "%s GFLOP/s%s; ", phrase_amount(figure_at(counters, "gflops")).text,
                   counts_any_precision(counters) ? ""
                                                  : " in double precision (single is not counted)");
    json_object_foreach(value_at(counters, "events"), name, value)
        phrase_add(&text, "%.24s %.3g, ", name, json_number_value(value));
    phrase_add(&text, "over %s, counted for %s s.",
               phrase_count(count_at(run, "ranks_counted"), rank_noun(run)).text,
               phrase_seconds(figure_at(counters, "counted_s")).text);
    page_paragraph(page, "Counters", PAGE_LABEL_COLUMNS, text.text);
}

const struct section_text counters_text = {
    .print_resources = print_counters,
};
