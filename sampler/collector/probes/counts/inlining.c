#include "sampler/collector/probes/counts/inlining.h"

#include <dwarf.h>
#include <stdlib.h>

#include "common/base/hash.h"
#include "sampler/collector/core/errand.h"
#include "sampler/collector/symbols/debug_info.h"

#define SCOPES_MAX 256

struct verdict {
    uint32_t entry;
    uint32_t doubt;
};

/* What the debug information says of the function at an entry. */
struct description {
    uint64_t name; /* a hash; 0 if it says nothing */
    bool has_abstract_instance;
};

/* Of one module. The sets hold hashes of names. */
struct search {
    struct map places; /* from an address to the number of an entry there */
    struct description *descriptions;
    struct map inlined;
    struct map cloned;
    bool failed;
};

/* A mangled name tells overloads apart. Static functions of one name are taken for one. */
static uint64_t name_of(Dwarf_Die *die)
{
    static const unsigned attributes[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;
    const char *name = NULL;

    for (size_t i = 0; !name && i < sizeof attributes / sizeof *attributes; i++)
        name = dwarf_formstring(dwarf_attr_integrate(die, attributes[i], &attribute));
    return hash_text(0, name ?: "") | 1;
}

static bool has_abstract_instance(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Word use = DW_INL_not_inlined;

    dwarf_formudata(dwarf_attr_integrate(function, DW_AT_inline, &attribute), &use);
    return use == DW_INL_inlined || use == DW_INL_declared_inlined;
}

static void note_function(struct search *search, Dwarf_Die *function)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;

    for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;) {
        uint32_t entry = map_get(&search->places, start);

        if (entry)
            search->descriptions[entry] =
                (struct description){name_of(function), has_abstract_instance(function)};
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void search_scope(struct search *search, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    int end = dwarf_child(scope, &child);

    for (; end == 0 && depth < SCOPES_MAX; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_subprogram)
            note_function(search, &child);
        if (tag == DW_TAG_inlined_subroutine)
            search->failed |= map_put(&search->inlined, name_of(&child), 1) < 0;
        if (dwarf_haschildren(&child) > 0 && tag != DW_TAG_enumeration_type)
            search_scope(search, &child, depth + 1);
    }
    search->failed |= end <= 0;
}

/* With -gsplit-dwarf the scopes are in other files. */
static void search_units(struct search *search, Dwarf *dwarf)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die whole;
    Dwarf_Die split;
    uint8_t type;
    int end;

    while ((end = dwarf_get_units(dwarf, unit, &unit, NULL, &type, &whole, &split)) == 0) {
        if (type == DW_UT_skeleton && !split.addr)
            search->failed = true;
        else if (type != DW_UT_type)
            search_scope(search, type == DW_UT_skeleton ? &split : &whole, 0);
    }
    search->failed |= end < 0;
}

/* An inlined copy of which no instruction is left has no record, but its function keeps an abstract
 * instance. gcc also gives that to a function that it has only cloned. */
static enum doubt judge(const struct search *search, const struct description *description)
{
    if (!description->name)
        return DOUBT_NO_DEBUG_INFO;
    if (map_get(&search->inlined, description->name)
        || (description->has_abstract_instance && !map_get(&search->cloned, description->name)))
        return DOUBT_INLINED;
    return search->failed ? DOUBT_NO_DEBUG_INFO : DOUBT_NONE;
}

static bool awaits_verdict(const struct stored_entry *entry)
{
    return !entry->is_judged && entry->frame && !(entry->flags & COUNTED_INTERFACE);
}

/* In the errand's child, which frees nothing. */
static int judge_module(const struct active_probe *self, uint32_t module, int out_fd)
{
    uint32_t count = counts_row_count(self, COUNTS_ENTRIES);
    const struct stored_entry *entries = counts_row(self, COUNTS_ENTRIES, 0);
    struct search search = {.descriptions = calloc(count + 1UL, sizeof *search.descriptions)};
    struct debug_info info = {0};
    int result = search.descriptions ? 0 : -1;

    debug_info_turn_to(&info, self->collector->symbolizer, module);
    for (uint32_t i = 1; result == 0 && i <= count; i++) {
        if (entries[i].module == module)
            result = map_put(&search.places, entries[i].address - info.bias, i);
    }
    if (result == 0 && info.dwarf)
        search_units(&search, info.dwarf);
    for (uint32_t i = 1; result == 0 && i <= count; i++) {
        if (entries[i].module == module && (entries[i].flags & COUNTED_CLONE))
            result = map_put(&search.cloned, search.descriptions[i].name, 1);
    }
    for (uint32_t i = 1; result == 0 && i <= count; i++) {
        uint32_t described = map_get(&search.places, entries[i].address - info.bias);
        struct verdict verdict = {i, judge(&search, &search.descriptions[described])};

        if (entries[i].module == module && awaits_verdict(&entries[i]))
            result = errand_answer(out_fd, &verdict, sizeof verdict);
    }
    free(search.descriptions);
    return result;
}

static void judge_modules(void *context, int out_fd)
{
    const struct active_probe *self = context;
    const struct stored_entry *entries = counts_row(self, COUNTS_ENTRIES, 0);
    bool is_done[LIMIT_MODULES + 1] = {false};

    for (uint32_t i = 1; i <= counts_row_count(self, COUNTS_ENTRIES); i++) {
        if (!awaits_verdict(&entries[i]) || is_done[entries[i].module])
            continue;
        is_done[entries[i].module] = true;
        if (judge_module(self, entries[i].module, out_fd) < 0)
            return;
    }
}

static void keep_verdict(void *context, const void *answer)
{
    const struct verdict *verdict = answer;
    struct stored_entry *entry = counts_row(context, COUNTS_ENTRIES, verdict->entry);

    entry->doubt = (uint8_t)verdict->doubt;
    atomic_signal_fence(memory_order_release);
    entry->is_judged = true;
}

void inlining_judge(const struct active_probe *self)
{
    static const struct errand errand = {judge_modules, keep_verdict, sizeof(struct verdict)};

    for (uint32_t i = 1; i <= counts_row_count(self, COUNTS_ENTRIES); i++) {
        if (awaits_verdict(counts_row(self, COUNTS_ENTRIES, i))) {
            errand_run(&errand, (void *)self, self->collector->state);
            return;
        }
    }
}

enum doubt inlining_doubt(const struct stored_entry *entry)
{
    if (entry->flags & COUNTED_INTERFACE)
        return DOUBT_NONE;
    if (!entry->is_judged)
        return DOUBT_NO_DEBUG_INFO;
    return entry->doubt == DOUBT_NONE && (entry->flags & COUNTED_WEAK) ? DOUBT_INLINE_ELSEWHERE
                                                                       : entry->doubt;
}
