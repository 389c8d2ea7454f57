/* Says how much time the program had left out. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/stops/stops.h"

static void print_stopped(struct page *page, const json_t *run)
{
    const json_t *stopped = value_at(run, "stopped_s");
    struct phrase least = phrase_duration(figure_at(stopped, "min"));
    struct phrase most = phrase_duration(figure_at(stopped, "max"));
    struct phrase text = phrase("The program stopped sampling for %s", least.text);

    if (!json_is_object(stopped))
        return;
    if (strcmp(least.text, most.text) != 0)
        phrase_add(&text, " to %s a %s", most.text, rank_noun(run));
    phrase_add(&text, " (%s core-seconds). Times, shares and advice below exclude that time.",
               phrase_amount(figure_at(run, "stopped_cpu_s")).text);
    page_paragraph(page, "Left out", PAGE_LABEL_COLUMNS, text.text);
}

const struct section_text stops_text = {
    .print_head = print_stopped,
};
