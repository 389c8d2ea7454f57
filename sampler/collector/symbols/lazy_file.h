/* Parts of a file, of which each page is read when it is first needed. A large library has tens of
 * megabytes of names, and a profile needs a few hundred of them.
 *
 * Nothing is read from a file that has been written to since it was opened, unless it is still the
 * same build. It is not mapped, so cutting it short raises no signal. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_LAZY_FILE_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_LAZY_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct lazy_file;
struct lazy_part;

/* It has a descriptor of its own. */
struct lazy_file *lazy_file_open(int fd);
void lazy_file_destroy(struct lazy_file *file);

/* -1 if the file has changed or was let go. */
int lazy_file_fd(const struct lazy_file *file);

/* From now on, the CPU time of reading pages is added there. */
void lazy_file_charge_to(struct lazy_file *file, uint64_t *cpu_ns);

bool lazy_file_is_deleted(const struct lazy_file *file);

/* Reads the rest of every part, and closes the file. */
void lazy_file_let_go(struct lazy_file *file);

/* NULL if the file has no such stretch. The functions below take that for an empty part. */
struct lazy_part *lazy_file_part(struct lazy_file *file, uint64_t offset, uint64_t size);

size_t lazy_part_size(const struct lazy_part *part);

/* These last as long as the file. NULL beyond the part, or if it cannot be read. A size of 0 gives
 * the place, and reads nothing. */
const void *lazy_part_bytes(struct lazy_part *part, uint64_t offset, uint64_t size);
const char *lazy_part_text(struct lazy_part *part, uint64_t offset);

/* For what is needed only once, and so not worth keeping. */
bool lazy_part_copy(const struct lazy_part *part, uint64_t offset, void *to, size_t size);

#endif
