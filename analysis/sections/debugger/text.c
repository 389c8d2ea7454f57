/* The debugger's command as text. */
#include "analysis/report/derived.h"
#include "analysis/report/text_parts.h"
#include "analysis/sections/debugger/debugger.h"

void debugger_print(struct page *page, const json_t *run)
{
    const json_t *debugger = value_at(run, "debugger");

    if (!json_is_object(debugger))
        return;
    page_paragraph(page, "Debug", PAGE_LABEL_COLUMNS, text_at(debugger, "text"));
    if (*text_at(debugger, "command"))
        page_link(page, "", text_at(debugger, "command"));
}

/* For the run whose stacks the report shows, or else the largest that has a command. */
static void print_end(struct page *page, const json_t *report)
{
    const json_t *runs = value_at(report, "runs");
    const json_t *run = json_array_get(runs, report_troubled_run(report) - 1);

    for (size_t i = 0; i < json_array_size(runs) && !json_is_object(value_at(run, "debugger")); i++)
        run = json_array_get(runs, i);
    debugger_print(page, run);
}

const struct section_text debugger_text = {.print_end = print_end};
