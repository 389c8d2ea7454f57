#include "spank/plugin/rebind.h"

#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define CALL_RELOCATION R_X86_64_JUMP_SLOT
#define ADDRESS_RELOCATION R_X86_64_GLOB_DAT
#elif defined(__aarch64__)
#define CALL_RELOCATION R_AARCH64_JUMP_SLOT
#define ADDRESS_RELOCATION R_AARCH64_GLOB_DAT
#endif

struct program {
    uintptr_t bias;
    const Elf64_Dyn *dynamic;
    uintptr_t relro_start;
    uintptr_t relro_end;
};

/* The first object is the program. */
static int find_program(struct dl_phdr_info *info, size_t size, void *result)
{
    struct program *program = result;

    (void)size;
    program->bias = info->dlpi_addr;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &info->dlpi_phdr[i];

        if (header->p_type == PT_DYNAMIC)
            program->dynamic = (const Elf64_Dyn *)(program->bias + header->p_vaddr);
        if (header->p_type == PT_GNU_RELRO) {
            program->relro_start = program->bias + header->p_vaddr;
            program->relro_end = program->relro_start + header->p_memsz;
        }
    }
    return 1;
}

/* glibc has already added the bias to the addresses here. */
static uintptr_t dynamic_value(const struct program *program, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = program->dynamic;

    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The loader makes RELRO read-only up to its last whole page. */
static bool set_entry(const struct program *program, void **entry, void *function)
{
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t page = (uintptr_t)entry & -page_size;
    bool read_only =
        page >= (program->relro_start & -page_size) && page < (program->relro_end & -page_size);

    if (read_only && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) < 0)
        return false;
    *entry = function;
    if (read_only)
        mprotect((void *)page, page_size, PROT_READ);
    return true;
}

static bool rebind_table(const struct program *program, Elf64_Sxword table_tag,
                         Elf64_Sxword size_tag, const char *name, void *function)
{
    const Elf64_Rela *table = (const Elf64_Rela *)dynamic_value(program, table_tag);
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_value(program, DT_SYMTAB);
    const char *names = (const char *)dynamic_value(program, DT_STRTAB);
    size_t count = table && symbols && names ? dynamic_value(program, size_tag) / sizeof *table : 0;
    bool found = false;

    for (size_t i = 0; i < count; i++) {
        uint64_t type = ELF64_R_TYPE(table[i].r_info);

        if ((type == CALL_RELOCATION || type == ADDRESS_RELOCATION)
            && strcmp(names + symbols[ELF64_R_SYM(table[i].r_info)].st_name, name) == 0)
            found |= set_entry(program, (void **)(program->bias + table[i].r_offset), function);
    }
    return found;
}

bool rebind(const char *name, void *function)
{
    struct program program = {0};
    bool found;

    dl_iterate_phdr(find_program, &program);
    if (!program.dynamic)
        return false;
    found = rebind_table(&program, DT_JMPREL, DT_PLTRELSZ, name, function);
    return rebind_table(&program, DT_RELA, DT_RELASZ, name, function) || found;
}
