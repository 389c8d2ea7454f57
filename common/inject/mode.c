#include "common/inject/mode.h"

#include <stdio.h>
#include <string.h>

#include "common/base/prefix.h"
#include "common/inject/environment.h"

#define NONE "none"

const struct mode_word_type mode_words[MODE_WORDS] = {
    [MODE_LITE] = {"lite", PREFIX_SAMPLER, 0},
    [MODE_FULL] = {"full", PREFIX_FULL_SAMPLER, 0},
    [MODE_OUTSIDE] = {"outside", NULL, 0},
    [MODE_JIT] = {"jit", NULL, 0},
    [MODE_COUNTS] = {"counts", NULL, 1U << ADDON_COUNTS},
    [MODE_HEAP] = {"heap", NULL, 1U << ADDON_HEAP},
    [MODE_TRACE] = {"trace", NULL, 0},
    [MODE_GPU] = {"gpu", NULL, 1U << ADDON_GPU},
};

static bool is_word(const char *text, size_t length, const char *name)
{
    return length == strlen(name) && strncasecmp(text, name, length) == 0;
}

bool mode_add_word(struct mode *mode, const char *word, size_t length)
{
    if (is_word(word, length, NONE)) {
        *mode = (struct mode){.valid = true};
        return true;
    }
    for (enum mode_word known = 0; known < MODE_WORDS; known++) {
        if (is_word(word, length, mode_words[known].name)) {
            *mode = (struct mode){true, mode->words | mode_of(known).words};
            return true;
        }
    }
    return false;
}

/* Returns whether all the words were known. */
static bool add_words(struct mode *mode, const char *text)
{
    bool known = true;

    for (;;) {
        size_t length = strcspn(text, ",");

        known &= mode_add_word(mode, text, length);
        if (!text[length])
            return known;
        text += length + 1;
    }
}

struct mode mode_parse(const char *text)
{
    struct mode mode = {0};

    return add_words(&mode, text) ? mode : (struct mode){0};
}

bool mode_text_has(const char *text, enum mode_word word)
{
    struct mode mode = {0};

    add_words(&mode, text);
    return mode_has(mode, word);
}

char *mode_text(struct mode mode, char text[MODE_TEXT_BYTES])
{
    size_t used = 0;

    snprintf(text, MODE_TEXT_BYTES, "%s", mode_is_on(mode) ? mode_words[MODE_LITE].name : NONE);
    for (enum mode_word word = MODE_LITE + 1; word < MODE_WORDS; word++) {
        if (mode_has(mode, word)) {
            snprintf(text + used, MODE_TEXT_BYTES - used, "%s%s", used ? "," : "",
                     mode_words[word].name);
            used = strlen(text);
        }
    }
    return text;
}

const char *mode_library(struct mode mode)
{
    const char *library = NULL;

    for (enum mode_word word = 0; word < MODE_WORDS; word++) {
        if (mode_has(mode, word) && mode_words[word].library)
            library = mode_words[word].library;
    }
    return library;
}

unsigned mode_addons(struct mode mode)
{
    unsigned addons = 0;

    for (enum mode_word word = 0; word < MODE_WORDS; word++)
        addons |= mode_has(mode, word) ? mode_words[word].addons : 0;
    return addons;
}
