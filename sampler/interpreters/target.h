/* The process whose interpreter is read: this one in the signal handler, or another one from the
 * collector. Any address may be wrong, so all memory is read through here. */
#ifndef SITEPROF_SAMPLER_INTERPRETERS_TARGET_H
#define SITEPROF_SAMPLER_INTERPRETERS_TARGET_H

#include <string.h>

#include "sampler/sources.h"

/* A function as its interpreter names it. Each text has at most SOURCE_TEXT_BYTES. */
struct source_function {
    enum source_language language;
    const char *name;
    const char *file;
    uint32_t first_line; /* of its definition, if only the source has its full name; else 0 */
};

static inline uint64_t source_key_add_word(uint64_t key, uint64_t word)
{
    key = (key ^ word) * 0x9e3779b97f4a7c15ULL;
    key = (key ^ key >> 32) * 0xbf58476d1ce4e5b9ULL;
    return key ^ key >> 29;
}

/* A word at a time, since the handler does this for every frame of every sample. */
static inline uint64_t source_key_add_text(uint64_t key, const char *text)
{
    size_t length = strlen(text);
    size_t done = 0;
    uint64_t word;

    for (; done + sizeof word <= length; done += sizeof word) {
        memcpy(&word, text + done, sizeof word);
        key = source_key_add_word(key, word);
    }
    for (word = 0; done < length; done++)
        word = word << 8 | (uint8_t)text[done];
    return source_key_add_word(key, word << 8 | length % sizeof word);
}

static inline uint64_t source_key(const struct source_function *function)
{
    uint64_t key =
        source_key_add_word(function->language + 1ULL, (uint64_t)function->first_line << 8);

    return source_key_add_text(source_key_add_text(key, function->name), function->file);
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
