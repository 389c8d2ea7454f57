/* Says what share of the time has no name, and how to get names for it. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/coverage/coverage.h"

#define UNNAMED_MIN_PCT 5

/* A perf event copies the C stack alone, and Python's frames have moved on when it is read. */
static struct phrase describe_outside(const json_t *outside)
{
    struct phrase text = phrase(
        "it is in Python's interpreter, and a script's functions cannot be seen from outside");

    if (text_at_is(outside, "reason", "chosen"))
        phrase_add(&text, ". --profile=full samples from inside, unless the site forbids that");
    else if (text_at_is(outside, "reason", "hidden"))
        phrase_add(&text, ". Mount siteprof's library and runtime folder in the container");
    else if (text_at_is(outside, "reason", "environment"))
        phrase_add(&text, ". Keep LD_PRELOAD and the SITEPROF_ variables in its environment");
    return text;
}

static struct phrase describe_cure(const json_t *run)
{
    const json_t *coverage = value_at(run, "coverage");
    const json_t *interpreter = value_at(run, "interpreter");

    if (text_at_is(coverage, "unnamed_cause", "interpreted")
        && json_is_false(value_at(interpreter, "frames_read")))
        return phrase("it is in Python's interpreter, and siteprof cannot read the frames of %s%s. "
                      "It knows the releases of CPython 3.8 to 3.15",
                      *text_at(interpreter, "version") ? "version " : "this version",
                      phrase_cut(text_at(interpreter, "version"), 24).text);
    if (text_at_is(coverage, "unnamed_cause", "interpreted")
        && count_at(value_at(run, "outside"), "processes") > 0)
        return describe_outside(value_at(run, "outside"));
    if (text_at_is(coverage, "unnamed_cause", "interpreted"))
        return phrase("it is in Python's interpreter, and the script's functions are not seen. "
                      "`python -m cProfile` shows them");
    if (text_at_is(coverage, "jit_adds", "names"))
        return phrase("most is in code that a just-in-time compiler made. Run it with "
                      "--profile=jit to name its functions");
    if (text_at_is(coverage, "unnamed_cause", "generated"))
        return phrase("most is in code that a just-in-time compiler made. That runtime's own "
                      "profiler can name it");
    return phrase("most is in %s, which is stripped. Build it with -g and without strip, or "
                  "install its debug symbols",
                  phrase_cut(text_at(coverage, "unnamed_library"), 40).text);
}

static void print_unnamed(struct page *page, const json_t *run)
{
    const json_t *coverage = value_at(run, "coverage");

    if (figure_at(coverage, "unnamed_pct") >= UNNAMED_MIN_PCT
        && !text_at_is(run, "verdict", "too_short"))
        page_paragraph(page, "Names", PAGE_LABEL_COLUMNS,
                       phrase("%.0f%% of the time has no name: %s.",
                              figure_at(coverage, "unnamed_pct"), describe_cure(run).text)
                           .text);
    if (text_at_is(coverage, "jit_adds", "callers") && !text_at_is(run, "verdict", "too_short"))
        page_paragraph(page, "Callers", PAGE_LABEL_COLUMNS,
                       "Java's methods are shown without their callers. Run it with --profile=jit "
                       "to see those.");
}

const struct section_text coverage_text = {
    .print_notes = print_unnamed,
};
