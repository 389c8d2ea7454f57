/* A loaded file, together with its bytes on disk, where the names of its static functions are.
 * Addresses are the process's. */
#ifndef SITEPROF_SAMPLER_COUNTS_IMAGE_H
#define SITEPROF_SAMPLER_COUNTS_IMAGE_H

#include <link.h>

#include "sampler/segment.h"
#include "sampler/unwind/eh_frame.h"

/* As dl_iterate_phdr tells of it. */
struct linked_file {
    const char *path; /* empty for the program */
    uintptr_t bias;
    const Elf64_Phdr *headers;
    size_t header_count;
};

struct symbol_list {
    const Elf64_Sym *symbols;
    size_t count;
    const char *names;
    size_t names_size;
    const Elf64_Half *versions; /* or NULL */
};

enum {
    SYMBOLS_EXPORTED,
    SYMBOLS_ALL,
    SYMBOL_LISTS
};

struct file_image {
    struct linked_file file;
    const uint8_t *bytes;
    size_t size;
    struct address_range extent;
    struct eh_frame eh_frame;
    struct symbol_list lists[SYMBOL_LISTS];
    bool relocates_code; /* the loader writes into its code */
};

/* Fails unless the file can be read, and is the one that was loaded. */
bool image_open(struct file_image *image, const struct linked_file *file);
void image_close(struct file_image *image);

void image_describe(const struct file_image *image, struct module *module);

/* The name of a function that the file defines; NULL for any other symbol. */
const char *image_function_name(const struct symbol_list *list, size_t index);

static inline bool image_is_code(const Elf64_Phdr *header)
{
    return header->p_type == PT_LOAD && (header->p_flags & PF_X) && (header->p_flags & PF_R);
}

/* The code from that address to its segment's end, as the file has it. It may be empty. */
struct reader image_code_at(const struct file_image *image, uintptr_t address);

/* Lets go of the pages that were read, which would count as the program's memory. */
void image_forget_pages(const struct file_image *image);

#endif
