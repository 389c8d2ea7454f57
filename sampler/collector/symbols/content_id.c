#include "sampler/collector/symbols/content_id.h"

#include <ctype.h>
#include <gelf.h>
#include <stdbool.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/hash.h"
#include "common/base/limits.h"

/* A section is read whole up to their product, and beyond that in evenly spaced blocks. */
#define BLOCK_BYTES (64 * KIB)
#define BLOCKS_PER_SECTION 16

/* Once a file has cost this many blocks, its later sections count by their size alone. */
#define BLOCKS_PER_FILE 96

struct hashing {
    int fd;
    uint64_t hash;
    unsigned blocks;
    uint64_t bytes;
};

static bool is_of_path(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("/._-", letter));
}

/* A slash and three such letters are rare in numbers. */
static bool holds_path(const char *text, size_t length)
{
    for (size_t i = 0; i + 3 < length; i++) {
        if (text[i] == '/' && is_of_path(text[i + 1]) && is_of_path(text[i + 2])
            && is_of_path(text[i + 3]))
            return true;
    }
    return false;
}

/* conda pads a string that it has shortened with NULs, so all else stays in its place. Each stretch
 * between NULs counts with its place, unless it holds a path or may be the cut-off part of one. */
static uint64_t hash_data(uint64_t hash, const char *block, size_t size, bool is_first,
                          bool is_last)
{
    for (size_t at = 0; at < size; at++) {
        size_t length = block[at] ? strnlen(block + at, size - at) : 0;
        bool is_cut = (at == 0 && !is_first) || (at + length == size && !is_last);

        if (length > 0 && !is_cut && !holds_path(block + at, length))
            hash = hash_bytes(hash + at, block + at, length);
        at += length;
    }
    return hash;
}

static bool add_section(struct hashing *hashing, const GElf_Shdr *section)
{
    uint64_t size = section->sh_size;
    bool whole = size <= BLOCKS_PER_SECTION * BLOCK_BYTES;
    uint64_t stride = whole ? BLOCK_BYTES : (size - BLOCK_BYTES) / (BLOCKS_PER_SECTION - 1);
    char block[BLOCK_BYTES];

    hashing->hash = hash_number(hashing->hash, size);
    for (uint64_t i = 0; i < BLOCKS_PER_SECTION && i * stride < size; i++) {
        uint64_t at = i * stride;
        size_t length = lesser(size - at, sizeof block);

        if (++hashing->blocks > BLOCKS_PER_FILE)
            break;
        if (pread(hashing->fd, block, length, (off_t)(section->sh_offset + at)) != (ssize_t)length)
            return false;
        hashing->bytes += length;
        if (section->sh_flags & SHF_EXECINSTR)
            hashing->hash = hash_bytes(hashing->hash, block, length);
        else
            hashing->hash = hash_data(hashing->hash, block, length, at == 0, at + length == size);
    }
    return true;
}

uint64_t content_id_of(int fd, uint64_t *bytes_read)
{
    struct hashing hashing = {.fd = fd};
    bool readable = true;
    Elf *elf;

    elf_version(EV_CURRENT);
    elf = elf_begin(fd, ELF_C_READ, NULL);
    for (Elf_Scn *next = elf_nextscn(elf, NULL); next && readable; next = elf_nextscn(elf, next)) {
        GElf_Shdr section;

        readable = gelf_getshdr(next, &section) != NULL;
        if (readable && section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_ALLOC))
            readable = add_section(&hashing, &section);
    }
    elf_end(elf);
    *bytes_read += hashing.bytes;
    return readable ? hashing.hash : 0;
}
