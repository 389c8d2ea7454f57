/* The process whose interpreter is read: this one in the signal handler, or another one from the
 * collector. Any address may be wrong, so all memory is read through here. */
#ifndef SITEPROF_SAMPLER_INTERPRETERS_TARGET_H
#define SITEPROF_SAMPLER_INTERPRETERS_TARGET_H

#include "common/base/hash.h"
#include "sampler/sources.h"

/* A function as its interpreter names it. Each text has at most SOURCE_TEXT_BYTES. */
struct source_function {
    enum source_language language;
    const char *name;
    const char *file;
    uint32_t first_line; /* of its definition, if only the source has its full name; else 0 */
};

static inline uint64_t source_key(const struct source_function *function)
{
    uint64_t key = hash_number(function->language, function->first_line);

    return hash_text(hash_text(key, function->name), function->file);
}

struct target {
    bool (*read)(struct target *target, uintptr_t address, void *to, size_t size);

    /* Copies the names, and gives the frame that stands for the function at a line, or at 0. */
    uint64_t (*frame)(struct target *target, const struct source_function *function, uint32_t line);
};

/* Gives 0 where the word cannot be read. */
static inline uintptr_t target_word(struct target *target, uintptr_t address)
{
    uintptr_t word;

    return target->read(target, address, &word, sizeof word) ? word : 0;
}

/* `text` has under 64 bytes. */
static inline bool target_has_text(struct target *target, uintptr_t address, const char *text)
{
    char found[64] = "";
    size_t size = strlen(text) + 1;

    return size < sizeof found && target->read(target, address, found, size)
           && strcmp(found, text) == 0;
}

#endif
