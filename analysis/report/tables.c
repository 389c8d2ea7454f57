/* The longer tables, which `siteprof report` prints on request: the core's and every section's. */
#include <assert.h>

#include "analysis/core/section.h"
#include "analysis/report/text_parts.h"

const struct section_text *section_text_at(enum section_id id)
{
    static const struct section_text none;

    return sections[id]->text ? sections[id]->text : &none;
}

static int order_tables(const void *left, const void *right)
{
    const struct report_table *a = *(const struct report_table *const *)left;
    const struct report_table *b = *(const struct report_table *const *)right;

    return ORDER(a->position, b->position) ?: strcmp(a->flag, b->flag);
}

/* Returns how many there are. */
static size_t list_tables(const struct report_table *tables[REPORT_TABLES_MAX])
{
    size_t count = 0;

    tables[count++] = &rank_table;
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        const struct report_table *table = section_text_at(id)->tables;

        for (; table && table->flag; table++) {
            assert(count < REPORT_TABLES_MAX);
            tables[count++] = table;
        }
    }
    qsort(tables, count, sizeof(struct report_table *), order_tables);
    return count;
}

const struct report_table *report_table_at(size_t index)
{
    const struct report_table *tables[REPORT_TABLES_MAX];

    return index < list_tables(tables) ? tables[index] : NULL;
}

static bool has_rows(const json_t *run, const char *key)
{
    const json_t *value = value_at(run, key);

    return json_array_size(value) > 0 || json_is_object(value) || json_is_true(value);
}

void print_tables(struct page *page, const json_t *run, const struct report_options *options)
{
    const struct report_table *tables[REPORT_TABLES_MAX];
    size_t count = list_tables(tables);

    for (size_t i = 0; i < count; i++) {
        bool asked = options->tables & 1U << i;

        if (has_rows(run, tables[i]->key) && (asked || options->all)) {
            page_gap(page);
            tables[i]->print(page, run, options);
        } else if (asked) {
            page_gap(page);
            page_line(page, "%s", tables[i]->lack);
        }
    }
}
