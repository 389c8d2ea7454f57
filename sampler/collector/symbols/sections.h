/* Finds the sections and segments of an ELF file. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_SECTIONS_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_SECTIONS_H

#include <gelf.h>

#include "sampler/collector/symbols/lazy_file.h"

/* The next of that type after `section`, or from the start if that is NULL. */
Elf_Scn *section_of_type(Elf *elf, Elf_Scn *section, uint32_t type, GElf_Shdr *header);

bool section_named(Elf *elf, const char *name, GElf_Shdr *header);

/* The strings that a table of symbols refers to. */
struct lazy_part *section_strings(Elf *elf, struct lazy_file *file, const GElf_Shdr *table);

/* The addresses that a file's code lies between. */
struct code_range {
    uint64_t start;
    uint64_t end;
};

struct code_range segments_code_range(Elf *elf);

#endif
