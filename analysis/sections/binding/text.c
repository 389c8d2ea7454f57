/* A line on where the ranks may run. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/binding/binding.h"

#define BINDINGS_SHOWN 3

static void print_binding(struct page *page, const json_t *run)
{
    const json_t *rows = value_at(run, "rank_rows");
    const char *first = text_at(json_array_get(rows, 0), "cpus");
    struct phrase text = {""};
    bool alike = true;
    const json_t *row;
    size_t i;

    json_array_foreach(rows, i, row) {
        alike &= text_at_is(row, "cpus", first);
        if (i < BINDINGS_SHOWN)
            phrase_add(&text, "%s%s %lld on CPUs %s", i ? "; " : "", rank_noun(run),
                       count_at(row, "rank"),
                       phrase_cut(*text_at(row, "cpus") ? text_at(row, "cpus") : "n/a", 24).text);
    }
    if (alike)
        text = phrase("%s may run on CPUs %s",
                      json_array_size(rows) > 1 ? phrase("each %s", rank_noun(run)).text : "it",
                      first);
    else if (json_array_size(rows) > BINDINGS_SHOWN)
        phrase_add(&text, "; ...");
    if (*first)
        page_field(page, "Binding", text.text, "");
}

const struct section_text binding_text = {
    .print_resources = print_binding,
};
