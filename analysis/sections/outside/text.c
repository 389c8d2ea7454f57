/* Says that a run was sampled from outside, and what that leaves out. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/outside/outside.h"

#define THREADS_MIN_PCT 1

const char *outside_reason_text(const json_t *object)
{
    static const char *const reasons[][2] = {
        {"static", "statically linked"},
        {"setuid", "setuid, or closed to its user"},
        {"foreign", "32-bit or for another libc"},
        {"excluded", "excluded by the site"},
        {"environment", "environment was cleared"},
        {"hidden", "in a container"},
        {"chosen", "nothing was to enter it"},
    };

    for (size_t i = 0; i < sizeof reasons / sizeof *reasons; i++) {
        if (text_at_is(object, "reason", reasons[i][0]))
            return reasons[i][1];
    }
    return "reason unknown";
}

static struct phrase describe(const json_t *run, const json_t *outside)
{
    long long processes = count_at(outside, "processes");
    struct phrase text = {""};

    if (processes == 0) {
        if (figure_at(outside, "share_pct") >= THREADS_MIN_PCT)
            phrase_add(&text,
                       "%.0f%% of the CPU time from outside, by perf events: the sampler did "
                       "not reach it. ",
                       figure_at(outside, "share_pct"));
        return text;
    }
    if (processes < count_at(run, "ranks_reported"))
        phrase_add(&text, "%s ", phrase_count(processes, "process").text);
    phrase_add(&text,
               "from outside, by perf events (%s). Time before they were attached has no "
               "known place. ",
               outside_reason_text(outside));
    return text;
}

static void print_sampled(struct page *page, const json_t *run)
{
    const json_t *outside = value_at(run, "outside");
    struct phrase text;

    if (!json_is_object(outside))
        return;
    text = describe(run, outside);
    phrase_add(&text, "%s", text_at(outside, "cure"));
    if (*text.text)
        page_paragraph(page, "Sampled", PAGE_LABEL_COLUMNS, text.text);
}

const struct section_text outside_text = {
    .print_notes = print_sampled,
};
