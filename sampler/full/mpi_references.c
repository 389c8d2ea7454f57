/* The tables are used only in visits of the loader's list, which gives them its lock. Symbols are
 * looked up between visits. */
#include "sampler/full/mpi_references.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include "sampler/full/bypass.h"
#include "sampler/full/counting.h"
#include "sampler/full/loaded.h"
#include "sampler/full/mpi_symbol.h"
#include "sampler/preload/dynamic.h"
#include "sampler/preload/kernel.h"
#include "sampler/unwind/memory.h"
#include "sampler/unwind/object.h"

#define FILES_MAX 16384
#define REFERENCES_MAX 65536

/* A word of a file that the loader fills with the address of an MPI function. */
struct reference {
    void **slot; /* NULL once the file has gone */
    const struct link_map *file;
    const struct link_map *root; /* whose scope follows the global one */
    void *meant;                 /* once it is settled */
    unsigned wrapper;
    bool examined; /* for whether it is meant for a stub */
    bool deep;     /* its file was loaded with RTLD_DEEPBIND, and that has not been looked into */
};

static struct {
    const struct link_map *files[FILES_MAX]; /* in the loader's order */
    struct reference references[REFERENCES_MAX];
} * tables;

static const struct link_map *last_initial;
static size_t file_count;
static size_t reference_count;
static _Atomic bool loading_deep;

static void add_references(const struct link_map *file, const struct dynamic *dynamic,
                           struct relocations relocations, const struct link_map **root)
{
    for (size_t i = 0; i < relocations.count && reference_count < REFERENCES_MAX; i++) {
        const Elf64_Rela *relocation = &relocations.first[i];
        const Elf64_Sym *symbol = &dynamic->symbols[ELF64_R_SYM(relocation->r_info)];
        unsigned wrapper = mpi_wrapper_named(dynamic->strings + symbol->st_name);

        if (loading_deep && symbol->st_shndx == SHN_UNDEF)
            bypass_note_deep_reference(dynamic->strings + symbol->st_name);
        if (wrapper == MPI_NO_WRAPPER)
            continue;
        if (!*root)
            *root = loaded_root_of(file);
        tables->references[reference_count++] =
            (struct reference){.slot = (void **)(dynamic->bias + relocation->r_offset),
                               .file = file,
                               .root = *root,
                               .wrapper = wrapper,
                               .deep = loading_deep};
    }
}

static void add_file(const struct link_map *file)
{
    struct dynamic dynamic = dynamic_read(file);
    const struct link_map *root = NULL;

    tables->files[file_count++] = file;
    add_references(file, &dynamic, dynamic.of_data, &root);
    add_references(file, &dynamic, dynamic.of_calls, &root);
}

static void drop_file(const struct link_map *file)
{
    for (size_t i = 0; i < reference_count; i++) {
        struct reference *reference = &tables->references[i];

        if (reference->file == file)
            reference->slot = NULL;
        if (reference->root == file)
            reference->root = reference->file;
    }
    while (reference_count > 0 && !tables->references[reference_count - 1].slot)
        reference_count--;
}

/* Files leave the list anywhere, but join it only at its end. */
static void follow_list(const struct link_map *map, void *unused)
{
    size_t known = file_count;

    (void)unused;
    if (!last_initial) {
        while (map && map->l_next)
            map = map->l_next;
        last_initial = map;
    }
    map = last_initial ? last_initial->l_next : NULL;
    if (map && !tables)
        tables = counting_allocate(sizeof *tables);
    if (!tables)
        return;
    file_count = 0;
    for (size_t i = 0; i < known; i++) {
        if (map && tables->files[i] == map) {
            tables->files[file_count++] = map;
            map = map->l_next;
        } else {
            drop_file(tables->files[i]);
        }
    }
    for (; map && file_count < FILES_MAX; map = map->l_next)
        add_file(map);
}

void mpi_references_follow_files(void)
{
    if (tables)
        loaded_visit(follow_list, NULL);
}

static bool leads_to_us(const struct reference *reference)
{
    return object_is_own_code((uintptr_t)*reference->slot);
}

/* Until its first call, a lazy one points into its own file. */
static bool is_unbound(const struct reference *reference)
{
    return !reference->meant && loaded_file_of(*reference->slot) == reference->file;
}

/* Goes through the references, handing out copies. */
struct pass {
    bool (*selects)(const struct reference *reference, unsigned wrapper);
    unsigned wrapper;
    size_t next;
    struct reference found; /* its slot is NULL at the end */
    bool bound;
    char scope[LOADED_PATH_BYTES];
    bool releases; /* in store_found */
};

static void find_next(const struct link_map *first, void *context)
{
    struct pass *pass = context;

    /* Even in mid-pass: a file may have gone that no dlclose of ours has told of. */
    follow_list(first, NULL);
    pass->found.slot = NULL;
    while (pass->next < reference_count && !pass->found.slot) {
        const struct reference *reference = &tables->references[pass->next++];

        if (!reference->slot || !pass->selects(reference, pass->wrapper))
            continue;
        pass->found = *reference;
        pass->bound = leads_to_us(reference);
        loaded_copy_path(reference->root, pass->scope);
    }
}

static bool advance(struct pass *pass)
{
    loaded_visit(find_next, pass);
    return pass->found.slot != NULL;
}

/* The loader makes most of these words read-only once it has filled them. */
static void point_at(void **slot, void *function)
{
    uintptr_t page = (uintptr_t)slot & -MEMORY_PAGE;
    bool writable = kernel_can_write(slot);

    if (!writable && RAW_SYSCALL(SYS_mprotect, page, MEMORY_PAGE, PROT_READ | PROT_WRITE) < 0)
        return;
    *(void *_Atomic *)slot = function;
    if (!writable)
        RAW_SYSCALL(SYS_mprotect, page, MEMORY_PAGE, PROT_READ);
}

static void store_found(const struct link_map *first, void *context)
{
    const struct pass *pass = context;
    struct reference *reference = &tables->references[pass->next - 1];

    follow_list(first, NULL);
    if (pass->next > reference_count || reference->slot != pass->found.slot)
        return;
    reference->meant = pass->found.meant;
    reference->examined = pass->found.examined;
    reference->deep = false;
    if (pass->releases)
        point_at(reference->slot, reference->meant);
}

static void store(struct pass *pass, void *meant, bool releases)
{
    pass->found.meant = meant;
    pass->releases = releases;
    loaded_visit(store_found, pass);
}

static void note_passing_by(const void *function)
{
    if (mpi_provider_of(function) != PROVIDER_STUBS)
        counting_note_bypass();
}

static bool is_unsettled(const struct reference *reference, unsigned wrapper)
{
    (void)wrapper;
    return reference->deep || (!reference->meant && leads_to_us(reference));
}

static void settle(struct pass *pass)
{
    char name[MPI_NAME_BYTES];
    void *meant = NULL;

    mpi_wrapper_name(pass->found.wrapper, name);
    if (pass->bound)
        meant = dlsym(RTLD_NEXT, name);
    if (!meant)
        meant = loaded_find_in_scope(pass->scope, name);
    /* A deep one that finds its function near by never comes to us. */
    if (meant && !pass->bound)
        note_passing_by(meant);
    store(pass, meant, false);
}

static void settle_all(void)
{
    struct pass pass = {.selects = is_unsettled};

    while (advance(&pass))
        settle(&pass);
}

static bool is_settled(const struct reference *reference, unsigned wrapper)
{
    (void)wrapper;
    return reference->meant && !reference->examined && leads_to_us(reference);
}

void mpi_references_before_loading(bool deep)
{
    struct pass pass = {.selects = is_settled};

    settle_all();
    while (advance(&pass)) {
        pass.found.examined = true;
        store(&pass, pass.found.meant, mpi_provider_of(pass.found.meant) == PROVIDER_STUBS);
    }
    loading_deep = deep;
}

static bool is_to_wrapper(const struct reference *reference, unsigned wrapper)
{
    return reference->wrapper == wrapper && (reference->meant || is_unbound(reference));
}

/* For one that is unbound, what it would be bound to now. */
static void *meaning_of(const struct pass *pass, void *global)
{
    char name[MPI_NAME_BYTES];

    mpi_wrapper_name(pass->wrapper, name);
    if (pass->found.meant)
        return pass->found.meant;
    return global ?: loaded_find_in_scope(pass->scope, name);
}

/* The wrapper is kept for an MPI rather than for stubs, even if only those have been called yet. */
static void add_meaning(struct meanings *meanings, void *meant, bool bound)
{
    bool is_stub = mpi_provider_of(meant) == PROVIDER_STUBS;

    if (!meanings->common || (!is_stub && mpi_provider_of(meanings->common) == PROVIDER_STUBS))
        meanings->common = meant;
    if (!bound)
        return;
    meanings->stub_is_newer = is_stub;
    if (is_stub)
        meanings->stub = meant;
    else if (!meanings->mpi)
        meanings->mpi = meant;
}

struct meanings mpi_references_sort_out(unsigned wrapper, void *global, const void *caller)
{
    const struct link_map *callers_file = loaded_file_of(caller);
    struct pass pass = {.selects = is_to_wrapper, .wrapper = wrapper};
    struct meanings meanings = {0};

    settle_all();
    while (advance(&pass)) {
        void *meant = meaning_of(&pass, global);

        if (meant)
            add_meaning(&meanings, meant, pass.bound);
        if (pass.found.file == callers_file && (pass.found.meant || !meanings.of_caller))
            meanings.of_caller = meant;
    }
    if (global)
        meanings.common = global;
    pass.next = 0;
    while (meanings.common && advance(&pass)) {
        void *meant = meaning_of(&pass, global);

        if (!meant || meant == meanings.common)
            continue;
        meanings.contested = true;
        if (pass.bound || !pass.found.meant) {
            note_passing_by(meant);
            store(&pass, meant, true);
        }
    }
    return meanings;
}
