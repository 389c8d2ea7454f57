#include "sampler/counts/wishes.h"

#include <string.h>

#include "sampler/counts/listing.h"

#define SEPARATORS ", \t\n"

_Static_assert(LIMIT_WISHES <= 64, "a set of wishes is one word");

static struct pattern {
    char text[SPELLING_BYTES];
    enum function_group group;
} patterns[LIMIT_WISHES];

static unsigned pattern_count;

/* The colons after "(anonymous namespace)" come there, and go with it. */
static bool is_at_scope(const char *pattern, size_t used)
{
    return used == 0 || (used >= 2 && pattern[used - 1] == ':' && pattern[used - 2] == ':');
}

/* A name may be pasted from a report, with commas and blanks between its brackets. What is between
 * them is left out of the pattern. Returns the item's length. */
static size_t read_item(const char *item, char pattern[SPELLING_BYTES])
{
    size_t length = 0;
    size_t used = 0;
    int depth = 0;

    for (; item[length] && (depth > 0 || !strchr(SEPARATORS, item[length])); length++) {
        char letter = item[length];

        if (strchr("<([", letter))
            depth++;
        else if (depth > 0)
            depth -= strchr(">)]", letter) != NULL;
        else if (used + 1 < SPELLING_BYTES && !(letter == ':' && is_at_scope(pattern, used)))
            pattern[used++] = letter;
    }
    return length;
}

bool wishes_read(const char *variable)
{
    const char *at = variable ? variable + strspn(variable, SEPARATORS) : "";

    while (*at && pattern_count < LIMIT_WISHES) {
        struct pattern *pattern = &patterns[pattern_count++];
        size_t length = read_item(at, pattern->text);

        pattern->group = group_named(pattern->text);
        listing_add_wish(at, length);
        at += length + strspn(at + length, SEPARATORS);
    }
    if (*at)
        listing_note_overflow();
    return pattern_count > 0;
}

/* A name need not begin with its outer scopes. */
static bool fits_name(const char *pattern, const char *name)
{
    while (!spelling_fits(pattern, name, strlen(name))) {
        name = strchr(name, ':');
        if (!name)
            return false;
        name += strspn(name, ":");
    }
    return true;
}

struct wish_match wishes_match(const char *symbol, const struct spelling *spelling,
                               enum function_group group)
{
    struct wish_match match = {0};

    for (unsigned i = 0; i < pattern_count; i++) {
        const struct pattern *pattern = &patterns[i];

        if (pattern->group) {
            match.wishes |= (uint64_t)(pattern->group == group) << i;
        } else if (fits_name(pattern->text, spelling->name)
                   || spelling_fits(pattern->text, symbol, spelling->stem_length)) {
            match.wishes |= 1ULL << i;
            match.by_name |= !strchr(pattern->text, '*');
        }
    }
    return match;
}
