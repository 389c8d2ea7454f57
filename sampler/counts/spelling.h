/* Reads a symbol as the name that its author wrote, far enough to compare it with a wish. The
 * collector has a real demangler, and gives the names that are shown. */
#ifndef SITEPROF_SAMPLER_COUNTS_SPELLING_H
#define SITEPROF_SAMPLER_COUNTS_SPELLING_H

#include <stdbool.h>
#include <stddef.h>

#define SPELLING_BYTES 256

enum symbol_role {
    SYMBOL_ENTRY,  /* where calls of the function arrive, or of a clone that stands in for it */
    SYMBOL_PART,   /* what is left of it after its beginning was inlined */
    SYMBOL_INSIDE, /* other code that only bears its name, such as a cold part or an OpenMP region
                    */
};

struct spelling {
    enum symbol_role role;
    size_t stem_length;        /* of the symbol without the compiler's suffixes */
    char name[SPELLING_BYTES]; /* as "scope::function", with no arguments of any kind */
};

void spelling_of(const char *symbol, struct spelling *spelling);

/* Whether all of the text fits the pattern, in which * stands for anything. */
bool spelling_fits(const char *pattern, const char *text, size_t length);

#endif
