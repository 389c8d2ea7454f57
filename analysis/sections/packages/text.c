/* Names the interpreter and the packages that did the most work. */
#include "analysis/report/text_parts.h"
#include "analysis/sections/packages/packages.h"

#define PACKAGES_NAMED 4

static void add_version(struct phrase *text, const json_t *object, const char *key)
{
    phrase_add(text, "%s", phrase_cut(text_at(object, key), 40).text);
    if (*text_at(object, "version"))
        phrase_add(text, " %s", phrase_cut(text_at(object, "version"), 24).text);
}

static void print_packages(struct page *page, const json_t *run)
{
    const json_t *interpreter = value_at(run, "interpreter");
    const json_t *packages = value_at(run, "packages");
    struct phrase text = phrase("%s", "");

    if (!*text_at(interpreter, "language"))
        return;
    add_version(&text, interpreter, "language");
    if (flag_at(interpreter, "free_threaded"))
        phrase_add(&text, " (free-threaded)");
    for (size_t i = 0; i < PACKAGES_NAMED && figure_at(json_array_get(packages, i), "cpu_s") > 0;
         i++) {
        phrase_add(&text, i == 0 ? ", with " : ", ");
        add_version(&text, json_array_get(packages, i), "name");
    }
    page_paragraph(page, "Runtime", PAGE_LABEL_COLUMNS, text.text);
}

const struct section_text packages_text = {
    .print_resources = print_packages,
};
