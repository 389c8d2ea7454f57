#include "sampler/counts/listing.h"

#include <string.h>

#include "common/base/bounds.h"

#define NAME_BYTES_MAX 4096

struct listing listing;

/* Where each file's functions begin. */
static uint32_t first_functions[COUNTS_FILES];

static bool add_name(const char *text, size_t length, uint32_t *place)
{
    *place = listing.head.names_size;
    if (length >= COUNTS_NAMES_BYTES - *place)
        return false;
    memcpy(listing.names + *place, text, length);
    listing.head.names_size += (uint32_t)length + 1;
    return true;
}

void listing_note_overflow(void)
{
    listing.head.overflowed = true;
}

static int refuse(void)
{
    listing_note_overflow();
    return -1;
}

void listing_add_wish(const char *text, size_t length)
{
    struct wish *wish = &listing.head.wishes[listing.head.wish_count++];

    add_name(text, lesser(length, LIMIT_TEXT_BYTES), &wish->text);
}

static bool is_same_file(const struct module *one, const struct module *other)
{
    return one->head_hash == other->head_hash && strcmp(one->path, other->path) == 0;
}

int listing_add_file(const struct module *file)
{
    uint32_t index = 0;

    while (index < listing.head.file_count && !is_same_file(&listing.files[index], file))
        index++;
    if (index == COUNTS_FILES)
        return refuse();
    if (index == listing.head.file_count) {
        listing.files[index] = *file;
        first_functions[index] = listing.head.function_count;
        listing.head.file_count++;
    }
    return (int)index;
}

/* A file's functions were added together, by rising address. */
static int find_function(const struct counted_function *function, const char *symbol)
{
    uint32_t low = first_functions[function->file];
    uint32_t end = function->file + 1U < listing.head.file_count
                       ? first_functions[function->file + 1]
                       : listing.head.function_count;

    for (uint32_t high = end; low < high;) {
        uint32_t middle = low + (high - low) / 2;

        if (listing.functions[middle].address < function->address)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < end && listing.functions[low].address == function->address; low++) {
        if (strncmp(listing.names + listing.functions[low].symbol, symbol, NAME_BYTES_MAX) == 0)
            return (int)low;
    }
    return -1;
}

int listing_add_function(struct counted_function function, const char *symbol)
{
    int index = find_function(&function, symbol);

    if (index >= 0)
        return index;
    if (listing.head.function_count == LIMIT_COUNTED_FUNCTIONS
        || !add_name(symbol, strnlen(symbol, NAME_BYTES_MAX), &function.symbol))
        return refuse();
    listing.functions[listing.head.function_count] = function;
    return (int)listing.head.function_count++;
}

void listing_note_missed_library(void)
{
    listing.head.doubt_of_all = DOUBT_LIBRARY_MISSED;
    listing.head.doubt_of_missing = DOUBT_NOT_SEARCHED;
}
