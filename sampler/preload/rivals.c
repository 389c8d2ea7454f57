#include "sampler/preload/rivals.h"

#include "common/base/text.h"
#include "sampler/preload/dynamic.h"
#include "sampler/unwind/object.h"

MACHINE_DEFINE_DISPATCH();

/* Its page is touched only if there are any. */
LARGE_VARIABLE static void *rivals[RIVALS];
static _Atomic bool has_rivals;
static _Atomic bool prepared;

/* Before glibc 2.34 some of libc's functions are in these two as well. */
static bool is_part_of_libc(const char *file)
{
    return text_starts_with(file, "libpthread.so") || text_starts_with(file, "libdl.so");
}

static const struct link_map *first_behind_us(void)
{
    const struct link_map *own = object_own_map();

    return own ? own->l_next : NULL;
}

/* Fills the places that are empty, and returns whether none is left. Threads that do this at once
 * all do the same. */
static bool find_in(const struct link_map *map, const rival_name *names, void **functions,
                    size_t count)
{
    struct dynamic dynamic = dynamic_read(map);
    bool complete = true;

    for (size_t i = 0; i < count; i++) {
        void *found = functions[i] ?: dynamic_find_function(&dynamic, names[i]);

        if (found)
            functions[i] = found;
        complete = complete && found;
    }
    return complete;
}

void rivals_prepare(void)
{
#define SPELL(name) #name,
    static const rival_name names[RIVALS] = {RIVALLED_NAMES(SPELL)};
#undef SPELL
    void *found[RIVALS] = {0};

    for (const struct link_map *map = first_behind_us(); map && !prepared; map = map->l_next) {
        const char *file = text_file_name(map->l_name);

        if (text_starts_with(file, "libc.so"))
            break;
        if (!is_part_of_libc(file))
            find_in(map, names, found, RIVALS);
    }
    for (int i = 0; i < RIVALS; i++) {
        if (found[i]) {
            rivals[i] = found[i];
            has_rivals = true;
        }
    }
    prepared = true;
}

void *rival_of(enum rivalled name)
{
    if (!prepared)
        rivals_prepare();
    return has_rivals ? rivals[name] : NULL;
}

void *rival_or_libc(const char *name)
{
    for (const struct link_map *map = first_behind_us(); map; map = map->l_next) {
        struct dynamic dynamic = dynamic_read(map);
        void *found = dynamic_find_function(&dynamic, name);

        if (found)
            return found;
    }
    return NULL;
}

void *rival_or_libc_superseded(const char *name, const void *present)
{
    for (const struct link_map *map = first_behind_us(); map; map = map->l_next) {
        struct dynamic dynamic = dynamic_read(map);

        if (dynamic_find_function(&dynamic, name) == present) {
            dynamic.wants_superseded = true;
            return dynamic_find_function(&dynamic, name);
        }
    }
    return NULL;
}

void rivals_or_libc(const rival_name *names, void **functions, size_t count)
{
    const struct link_map *map = first_behind_us();

    while (map && !find_in(map, names, functions, count))
        map = map->l_next;
}
