#include "sampler/full/loaded.h"

#include <string.h>

#include "common/base/text.h"
#include "sampler/full/loader_calls.h"
#include "sampler/preload/dynamic.h"
#include "sampler/unwind/object.h"

struct visit {
    void (*function)(const struct link_map *first, void *context);
    void *context;
};

/* The loader holds its lock on the list while it calls this. */
static int visit_once(struct dl_phdr_info *info, size_t size, void *argument)
{
    const struct link_map *first = object_own_map();
    const struct visit *visit = argument;

    (void)info;
    (void)size;
    while (first && first->l_prev)
        first = first->l_prev;
    visit->function(first, visit->context);
    return 1;
}

void loaded_visit(void (*visit)(const struct link_map *first, void *context), void *context)
{
    dl_iterate_phdr(visit_once, &(struct visit){visit, context});
}

static bool needs(const struct link_map *map, const char *file)
{
    const char *strings = dynamic_read(map).strings;

    for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED
            && strcmp(text_file_name(strings + entry->d_un.d_val), file) == 0)
            return true;
    }
    return false;
}

/* A library is listed after the file for which it was loaded, under the name that that file gave.
 */
const struct link_map *loaded_root_of(const struct link_map *map)
{
    const struct link_map *root = map;

    for (map = map->l_prev; map; map = map->l_prev) {
        if (needs(map, text_file_name(root->l_name)))
            root = map;
    }
    return root;
}

void loaded_copy_path(const struct link_map *map, char path[LOADED_PATH_BYTES])
{
    stpcpy(path, strlen(map->l_name) < LOADED_PATH_BYTES ? map->l_name : "");
}

const struct link_map *loaded_file_of(const void *code)
{
    struct object object;

    return object_find((uintptr_t)code, &object) ? object.map : NULL;
}

void *loaded_find_in_scope(const char *path, const char *name)
{
    void *scope = path[0] ? LOADER_CALL(dlopen)(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = scope ? dlsym(scope, name) : NULL;

    if (scope)
        LOADER_CALL(dlclose)(scope);
    return symbol;
}

void loaded_hold(const struct link_map *map)
{
    if (map->l_name[0])
        LOADER_CALL(dlopen)(map->l_name, RTLD_LAZY | RTLD_NOLOAD);
}
