/* The mode of --profile and --siteprof: a set of words, joined by commas, in any case. Every word
 * implies lite. "none" stands for the empty set, and takes back the words before it. */
#ifndef SITEPROF_COMMON_INJECT_MODE_H
#define SITEPROF_COMMON_INJECT_MODE_H

#include <stdbool.h>
#include <stddef.h>

enum mode_word {
    MODE_LITE,
    MODE_FULL,
    MODE_OUTSIDE,
    MODE_JIT,
    MODE_COUNTS,
    MODE_HEAP,
    MODE_TRACE,
    MODE_GPU,
    MODE_WORDS
};

struct mode_word_type {
    const char *name;    /* Slurm matches its own words as substrings, so it may contain none */
    const char *library; /* from the prefix; NULL if it needs none */
    unsigned addons;     /* a set of enum addon */
};

extern const struct mode_word_type mode_words[MODE_WORDS];

#define MODE_CHOICES "lite, full, counts, heap, trace, gpu, jit, outside or none"
#define MODE_TEXT_BYTES 64

/* {0} is no mode at all: none was given, or it was not understood. */
struct mode {
    bool valid;
    unsigned words; /* a bit for each */
};

static inline struct mode mode_of(enum mode_word word)
{
    return (struct mode){true, 1U << MODE_LITE | 1U << word};
}

static inline bool mode_has(struct mode mode, enum mode_word word)
{
    return mode.words & 1U << word;
}

/* Whether anything is profiled. */
static inline bool mode_is_on(struct mode mode)
{
    return mode.words != 0;
}

struct mode mode_parse(const char *text);

/* Adds the word of `length` bytes. Fails, and changes nothing, if it is not ours or "none". */
bool mode_add_word(struct mode *mode, const char *word, size_t length);

/* Writes the one spelling of a mode, which names lite only when that is all. Returns `text`. */
char *mode_text(struct mode mode, char text[MODE_TEXT_BYTES]);

/* For the mode of an upload, which may also have words of a later release. */
bool mode_text_has(const char *text, enum mode_word word);

/* The library that a mode which is on preloads. A later word's library holds the sampler too, and
 * takes the place of lite's. */
const char *mode_library(struct mode mode);

/* The set of libraries that it preloads beside that one. */
unsigned mode_addons(struct mode mode);

#endif
