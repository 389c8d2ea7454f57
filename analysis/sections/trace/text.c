/* Says where the trace is, what it holds and lacks, and how to export it. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/trace/trace.h"

/* A path or a command must stay whole, to be copied. */
static void print_whole(struct page *page, const char *text)
{
    if (page->divert)
        page_paragraph(page, "", PAGE_LABEL_COLUMNS, phrase("`%s`", text).text);
    else
        page_link(page, "", text);
}

static struct phrase describe_content(const json_t *trace)
{
    struct phrase text = phrase_count(count_at(trace, "samples"), "sample");

    if (!*text_at(trace, "export"))
        return phrase("Nothing was written to");
    if (count_at(trace, "mpi_calls") > 0)
        phrase_add(&text, ", %s and %s",
                   phrase_count(count_at(trace, "mpi_calls"), "MPI call").text,
                   phrase_count(count_at(trace, "messages"), "message").text);
    phrase_add(&text, " (%s), in", phrase_bytes((double)count_at(trace, "bytes")).text);
    return text;
}

static struct phrase describe_dropped(const json_t *trace)
{
    long long samples = count_at(trace, "samples_dropped");
    long long calls = count_at(trace, "mpi_calls_dropped");
    struct phrase text = {"Dropped "};

    if (samples == 0 && calls == 0)
        return (struct phrase){""};
    if (samples > 0)
        phrase_add(&text, "%s%s", phrase_count(samples, "sample").text, calls > 0 ? " and " : "");
    if (calls > 0)
        phrase_add(&text, "%s", phrase_count(calls, "MPI call").text);
    if (flag_at(trace, "limit_reached"))
        phrase_add(&text, " at the limit of %s a node and step, which SITEPROF_TRACE_MIB sets",
                   phrase_bytes((double)count_at(trace, "limit_bytes")).text);
    else if (!*text_at(trace, "problem"))
        phrase_add(&text, " that the collector could not keep up with");
    phrase_add(&text, ". ");
    return text;
}

static void print_trace(struct page *page, const json_t *run)
{
    const json_t *trace = value_at(run, "trace");
    struct phrase losses;

    if (!json_is_object(trace))
        return;
    page_paragraph(page, "Trace", PAGE_LABEL_COLUMNS, describe_content(trace).text);
    print_whole(page, text_at(trace, "folder"));
    losses = describe_dropped(trace);
    if (*text_at(trace, "problem"))
        phrase_add(&losses, "%s", text_at(trace, "problem"));
    page_paragraph(page, "", PAGE_LABEL_COLUMNS, losses.text);
    if (!*text_at(trace, "export"))
        return;
    page_paragraph(page, "", PAGE_LABEL_COLUMNS,
                   "For Vampir, or with --format chrome -o trace.json for Perfetto:");
    print_whole(page, text_at(trace, "export"));
}

const struct section_text trace_text = {
    .print_notes = print_trace,
};
