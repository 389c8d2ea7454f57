#include "sampler/counts/choice.h"

#include <string.h>
#include <sys/mman.h>

#include "common/base/text.h"
#include "sampler/counts/listing.h"
#include "sampler/counts/wishes.h"
#include "sampler/preload/kernel.h"

#define VERSION_SUPERSEDED 0x8000

/* A function may be in both lists of symbols, and under several names. */
#define ROOM (3 * (size_t)LIMIT_COUNTED_FUNCTIONS)

struct choice {
    const struct file_image *image;
    bool is_relocated;
    bool has_resolved; /* some site was picked by a resolver */
    bool has_blas;     /* and not just a function with one of its names */
    bool has_petsc;
    struct sites sites;
};

struct function_symbol {
    const Elf64_Sym *symbol;
    const char *name;
    bool is_exported;
    bool is_superseded;
};

typedef void symbol_visitor(struct choice *choice, const struct function_symbol *function);

static struct site room[ROOM] __attribute__((aligned(SEGMENT_PAGE)));

static void visit_functions(struct choice *choice, symbol_visitor *visit)
{
    for (size_t kind = 0; kind < SYMBOL_LISTS; kind++) {
        const struct symbol_list *list = &choice->image->lists[kind];

        for (size_t i = 0; i < list->count; i++) {
            struct function_symbol function = {
                .symbol = &list->symbols[i],
                .name = image_function_name(list, i),
                .is_exported = kind == SYMBOLS_EXPORTED,
                .is_superseded = list->versions && (list->versions[i] & VERSION_SUPERSEDED),
            };

            if (function.name)
                visit(choice, &function);
        }
    }
}

static bool is_resolver(const struct function_symbol *function)
{
    return ELF64_ST_TYPE(function->symbol->st_info) == STT_GNU_IFUNC;
}

static bool is_local(const struct function_symbol *function)
{
    return ELF64_ST_BIND(function->symbol->st_info) == STB_LOCAL;
}

/* A resolver picks the variant for this CPU, as it has done for the loader. */
static uintptr_t entry_of(const struct choice *choice, const struct function_symbol *function)
{
    uintptr_t address = choice->image->file.bias + function->symbol->st_value;

    if (is_resolver(function) && choice->is_relocated)
        return ((uintptr_t(*)(void))address)();
    return address;
}

static void note_library(struct choice *choice, const struct function_symbol *function)
{
    const char *name = function->name;

    choice->has_petsc |= strcmp(name, "PetscInitialize") == 0;
    choice->has_blas |= text_starts_with(name, "xerbla") || text_starts_with(name, "scipy_xerbla");
}

static enum function_group group_of(const struct choice *choice,
                                    const struct function_symbol *function)
{
    enum function_group group = group_of_symbol(function->name);

    if ((group != FUNCTIONS_BLAS && is_local(function))
        || (group == FUNCTIONS_PETSC && !choice->has_petsc))
        return FUNCTIONS_UNGROUPED;
    return group;
}

/* PETSc calls its interface from the same source files, where a compiler may inline it. */
static unsigned flags_of(const struct choice *choice, const struct function_symbol *function,
                         enum function_group group)
{
    if (!choice->image->file.path[0] || !function->is_exported)
        return 0;
    if (group != FUNCTIONS_UNGROUPED && group != FUNCTIONS_PETSC)
        return COUNTED_INTERFACE;
    if (ELF64_ST_BIND(function->symbol->st_info) == STB_WEAK
        && text_starts_with(function->name, "_Z"))
        return COUNTED_WEAK;
    return 0;
}

static void note_found(uint64_t wishes)
{
    for (unsigned i = 0; i < LIMIT_WISHES; i++)
        listing.head.wishes[i].found |= wishes >> i & 1;
}

static void add_if_wished(struct choice *choice, const struct function_symbol *function)
{
    enum function_group group = group_of(choice, function);
    struct size_arguments sizes = group_size_arguments(function->name);
    struct spelling spelling;
    struct wish_match match;
    struct site *site;

    spelling_of(function->name, &spelling);
    match = wishes_match(function->name, &spelling, group);
    if (!match.wishes || spelling.role == SYMBOL_INSIDE || function->is_superseded)
        return;
    if (choice->sites.count == ROOM) {
        listing_note_overflow();
        return;
    }
    note_found(match.wishes);
    choice->has_resolved |= is_resolver(function) && choice->is_relocated;
    site = &choice->sites.items[choice->sites.count++];
    *site = (struct site){
        .entry = entry_of(choice, function),
        .symbol = function->name,
        .is_public = !is_local(function),
        .is_resolved = is_resolver(function),
        .flags = flags_of(choice, function, group) | (match.by_name ? COUNTED_BY_NAME : 0),
    };
    if (function->name[spelling.stem_length] == '.')
        site->flags |= COUNTED_CLONE;
    /* Another function of that name may have no pointers for arguments. */
    if (sizes.by_value || choice->has_blas)
        site->sizes = sizes;
    if (spelling.role == SYMBOL_PART)
        site_doubt(site, DOUBT_ONLY_PARTS);
    if (is_resolver(function) && !choice->is_relocated)
        site_doubt(site, DOUBT_CHOSEN_AT_LOAD);
}

/* Shell's sort, since qsort may allocate. */
static void sort_sites(struct sites sites)
{
    for (size_t gap = sites.count / 2; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11) {
        for (size_t i = gap; i < sites.count; i++) {
            struct site site = sites.items[i];
            size_t place = i;

            for (; place >= gap && sites.items[place - gap].entry > site.entry; place -= gap)
                sites.items[place] = sites.items[place - gap];
            sites.items[place] = site;
        }
    }
}

static bool has_part(const char *text, const char *part)
{
    for (; *text; text++) {
        size_t same = 0;

        while (part[same] && text[same] && (text[same] | ' ') == (part[same] | ' '))
            same++;
        if (!part[same])
            return true;
    }
    return false;
}

/* A library gives one function several names, as malloc and __libc_malloc. A compiler does so for
 * static functions that happen to have the same code, whose calls cannot be told apart. */
static bool is_alias(const char *symbol, const char *other_symbol, bool is_public)
{
    struct spelling one;
    struct spelling other;

    spelling_of(symbol, &one);
    spelling_of(other_symbol, &other);
    if (other.role == SYMBOL_INSIDE || strcmp(one.name, other.name) == 0)
        return true;
    return is_public && (has_part(one.name, other.name) || has_part(other.name, one.name));
}

/* The shorter name is the one that people use. */
static void join_aliases(struct site *kept, const struct site *other)
{
    kept->flags = ((kept->flags | other->flags) & ~COUNTED_CLONE)
                  | (kept->flags & other->flags & COUNTED_CLONE);
    if (strlen(other->symbol) < strlen(kept->symbol))
        kept->symbol = other->symbol;
    if (other->sizes.count > 0)
        kept->sizes = other->sizes;
}

/* Leaves one site for each function, and at most one that is not refused for each entry. */
static void drop_repeats(struct sites *sites)
{
    size_t kept = 0;

    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = &sites->items[i];
        struct site *same = NULL;

        for (size_t k = kept; k-- > 0 && sites->items[k].entry == site->entry;) {
            struct site *earlier = &sites->items[k];

            if (is_alias(earlier->symbol, site->symbol, earlier->is_public || site->is_public))
                same = earlier;
        }
        if (same) {
            join_aliases(same, site);
            continue;
        }
        sites->items[kept++] = *site;
        if (kept > 1 && sites->items[kept - 2].entry == site->entry) {
            site_doubt(&sites->items[kept - 2], DOUBT_SHARED_CODE);
            site_doubt(&sites->items[kept - 1], DOUBT_SHARED_CODE);
        }
    }
    sites->count = kept;
}

/* Programs that were linked long ago call that version, which may not lead to the present one. */
static void doubt_present_version(struct choice *choice, const struct function_symbol *function)
{
    for (size_t i = 0; i < choice->sites.count; i++) {
        struct site *site = &choice->sites.items[i];

        if (strcmp(site->symbol, function->name) == 0 && site->entry != entry_of(choice, function))
            site_doubt(site, DOUBT_OLDER_VERSION);
    }
}

static void note_other_entry(struct choice *choice, const struct function_symbol *function)
{
    struct sites sites = choice->sites;
    uintptr_t entry;

    if (function->is_superseded)
        doubt_present_version(choice, function);
    if (is_resolver(function) && !choice->has_resolved)
        return;
    entry = entry_of(choice, function);
    for (size_t i = sites_first_near(sites, entry); i < sites.count; i++) {
        struct site *site = &sites.items[i];
        bool is_variant = site->is_resolved && !is_resolver(function);

        if (site->entry > entry)
            break;
        if (site->entry < entry)
            site->entered |= 1U << (entry - site->entry);
        else if (!is_variant && !function->is_superseded
                 && !is_alias(site->symbol, function->name, site->is_public || !is_local(function)))
            site_doubt(site, DOUBT_SHARED_CODE);
    }
}

struct sites choice_make(const struct file_image *image, bool is_relocated)
{
    struct choice choice = {.image = image, .is_relocated = is_relocated, .sites = {room, 0}};

    choice.has_blas = strstr(text_file_name(image->file.path), "blas") != NULL;
    visit_functions(&choice, note_library);
    visit_functions(&choice, add_if_wished);
    if (choice.sites.count > 0) {
        sort_sites(choice.sites);
        drop_repeats(&choice.sites);
        visit_functions(&choice, note_other_entry);
    }
    return choice.sites;
}

void choice_release(void)
{
    RAW_SYSCALL(SYS_madvise, room, sizeof room & -SEGMENT_PAGE, MADV_DONTNEED);
}
