#include "analysis/core/charge_runtimes.h"

#include <string.h>

static const struct {
    const char *name;
    enum group group;
} rows[] = {
    [SERVICE_GARBAGE] = {NAME_GARBAGE, GROUP_HEAP},
    [SERVICE_COMPILER] = {NAME_COMPILER, GROUP_ETC},
};

/* Python's wrappers have rules of their own. */
static bool passes_call_on(const ProfileSource *source)
{
    return source && source->internal && strcmp(source->language, "Python") != 0;
}

/* The nearest charged call that is the program's or that it made, since the runtime's own frames
 * say nothing of why it was needed. */
static uint32_t find_caller(const struct charge_tree *tree, uint32_t parent)
{
    uint32_t call = tree->calls[parent].script ?: tree->calls[parent].charged;

    return tree->calls[call].preamble ? 0 : call;
}

/* R's collector is known by a frame that its reader adds, which has no file. */
static const char *library_of(const struct charge_tree *tree, uint32_t call)
{
    return tree_profiled(tree, call)->source ? "libR.so" : tree_function(tree, call)->library;
}

bool runtimes_charge_call(struct charge_tree *tree, struct catalog *catalog, uint32_t number,
                          uint32_t parent)
{
    struct charged_call *call = &tree->calls[number];
    uint32_t outer = tree->calls[parent].charged;
    enum service within = tree_function(tree, outer)->service;
    enum service service = tree_function(tree, number)->service;

    call->charged = outer;
    /* A compiler may set off a collection. All else that either calls is part of its work. */
    if (within == SERVICE_GARBAGE || (within == SERVICE_COMPILER && service != SERVICE_GARBAGE))
        return true;
    if (service == SERVICE_NONE)
        return outer && passes_call_on(tree_profiled(tree, number)->source);
    call->function = catalog_add_source(catalog, rows[service].name, library_of(tree, number),
                                        rows[service].group);
    tree->functions = catalog_functions(catalog);
    call->charged = number;
    call->caller = find_caller(tree, parent);
    return true;
}
