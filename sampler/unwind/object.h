/* Finds the loaded file that holds an address, without the loader's lock. */
#ifndef SITEPROF_SAMPLER_UNWIND_OBJECT_H
#define SITEPROF_SAMPLER_UNWIND_OBJECT_H

#include <link.h>

#include "sampler/unwind/eh_frame.h"
#include "sampler/unwind/stamp.h"

struct program_headers {
    const Elf64_Phdr *first;
    size_t count;
};

struct object {
    const struct link_map *map;
    const char *name; /* the loader's; empty for the program itself */
    uintptr_t bias;   /* what the loader added to the file's addresses */
    uintptr_t code_start;
    uintptr_t code_end;
    struct eh_frame eh_frame;
    struct reader build_id;
    const void *head; /* its first page, or NULL */
    struct stamp stamp;
    struct program_headers headers;
};

/* glibc's _dl_find_object, which it has from 2.35 on. */
struct dl_find_object;
typedef int object_finder(void *address, struct dl_find_object *found);

/* Call once, outside any signal handler. `finder` may be NULL. */
void object_init(object_finder *finder);

/* This library. NULL while the loader has yet to relocate it. */
const struct link_map *object_own_map(void);
bool object_is_own_code(uintptr_t pc);

/* The name under which this library was loaded. */
const char *object_own_path(void);

/* Fails unless `pc` is in a file's code. */
bool object_find(uintptr_t pc, struct object *object);

#endif
