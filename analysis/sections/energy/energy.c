/* The energy that a run's nodes drew while it lasted, other jobs included. */
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "analysis/report/text_parts.h"
#include "analysis/sections/nodes/nodes.h"

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct nodes *nodes = nodes_of(view->run);
    const char *scope = nodes->power_of_whole_nodes ? "nodes" : "processors";
    double joules = 0;

    for (size_t i = 0; i < nodes->count; i++)
        joules += nodes->rows[i].power_w * view->run->elapsed_s;
    put_figure(object, "energy_j", joules);
    put_text(object, "energy_of", isnan(joules) ? NULL : scope);
}

static void print_energy(struct page *page, const json_t *run)
{
    double joules = figure_at(run, "energy_j");

    if (!isnan(joules))
        page_field(
            page, "Energy",
            phrase("%s Wh (%.0f W), by %s, other jobs included", phrase_amount(joules / 3600).text,
                   joules / figure_at(run, "elapsed_s"),
                   text_at_is(run, "energy_of", "nodes") ? "the nodes" : "processors and memory")
                .text,
            "");
}

static const struct section_text energy_text = {
    .print_resources = print_energy,
};

const struct section energy_section = {.name = "energy", .to_json = to_json, .text = &energy_text};
