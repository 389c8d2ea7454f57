/* The loader's list of files, and the scopes in which it binds their references. */
#ifndef SITEPROF_SAMPLER_FULL_LOADED_H
#define SITEPROF_SAMPLER_FULL_LOADED_H

#include <link.h>
#include <stdbool.h>

#define LOADED_PATH_BYTES 1024

/* Runs `visit` while no file can join or leave the list, and no other visit runs. It is given the
 * first file, and must not call the loader. */
void loaded_visit(void (*visit)(const struct link_map *first, void *context), void *context);

/* In a visit: the file whose dlopen brought this one in. What the global scope lacks is bound in
 * that file and its libraries, and not in this one's own. */
const struct link_map *loaded_root_of(const struct link_map *map);

/* In a visit. The copy is empty for the program, and for a path that is too long. */
void loaded_copy_path(const struct link_map *map, char path[LOADED_PATH_BYTES]);

/* The file whose code holds the address, or NULL. */
const struct link_map *loaded_file_of(const void *code);

/* The definition in the loaded file `path` or in its libraries, or NULL. */
void *loaded_find_in_scope(const char *path, const char *name);

/* Keeps a file loaded for good. */
void loaded_hold(const struct link_map *map);

#endif
