#include "common/inject/environment.h"

#include <string.h>

#include "common/base/text.h"

#define PRELOAD_SEPARATORS ": "

const char addon_file_names[ADDONS][ADDON_NAME_BYTES] = {
    [ADDON_HEAP] = "libsiteprof-heap.so",
    [ADDON_COUNTS] = "libsiteprof-counts.so",
    [ADDON_GPU] = "libsiteprof-gpu.so",
};

const char *environment_find(char *const envp[], const char *name)
{
    size_t length = strlen(name);

    for (size_t i = 0; envp && envp[i]; i++) {
        if (envp[i][0] == name[0] && strncmp(envp[i], name, length) == 0 && envp[i][length] == '=')
            return envp[i] + length + 1;
    }
    return NULL;
}

/* By hand: in a fork's child, libc's strspn costs two page faults. */
static bool is_separator(char character, const char *separators)
{
    while (*separators && *separators != character)
        separators++;
    return *separators != '\0';
}

/* Moves `*item` to the next item and returns its length, which is 0 at the end. */
static size_t next_item(const char **item, size_t previous_length, const char *separators)
{
    size_t length = 0;

    if (!*item)
        return 0;
    *item += previous_length;
    while (is_separator(**item, separators))
        ++*item;
    while ((*item)[length] && !is_separator((*item)[length], separators))
        length++;
    return length;
}

bool environment_list_has(const char *list, const char *name)
{
    size_t length = 0;

    while ((length = next_item(&list, length, ", \t")) > 0) {
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

static bool ends_with(const char *item, size_t length, const char *end)
{
    return length >= strlen(end) && strncmp(item + length - strlen(end), end, strlen(end)) == 0;
}

static bool is_sampler(const char *item, size_t length)
{
    return ends_with(item, length, "/" SAMPLER_FILE_NAME)
           || ends_with(item, length, "/" FULL_SAMPLER_FILE_NAME);
}

bool preload_has_sampler(const char *preload)
{
    size_t length = 0;

    while ((length = next_item(&preload, length, PRELOAD_SEPARATORS)) > 0) {
        if (is_sampler(preload, length))
            return true;
    }
    return false;
}

/* As a set. */
static unsigned addon_of(const char *item, size_t length)
{
    for (enum addon addon = 0; addon < ADDONS; addon++) {
        if (ends_with(item, length, addon_file_names[addon]))
            return 1U << addon;
    }
    return 0;
}

unsigned preload_addons(const char *preload)
{
    unsigned addons = 0;
    size_t length = 0;

    while ((length = next_item(&preload, length, PRELOAD_SEPARATORS)) > 0)
        addons |= addon_of(preload, length);
    return addons;
}

bool preload_hides_addons(const char *preload)
{
    size_t length = next_item(&preload, 0, PRELOAD_SEPARATORS);

    return length > 0 && !addon_of(preload, length) && preload_addons(preload);
}

size_t preload_rewritten_size(const char *preload, const char *sampler, unsigned addons)
{
    size_t sampler_size = sampler ? strlen(sampler) + 1 : 0;
    size_t size = (preload ? strlen(preload) : 0) + sampler_size + 2;

    return addons ? size + ADDONS * (sampler_size + ADDON_NAME_BYTES) : size;
}

static bool append_item(char *out, size_t size, const char *item, size_t length)
{
    size_t used = strlen(out);

    if (used + length + 2 > size)
        return false;
    if (used > 0)
        out[used++] = ':';
    memcpy(out + used, item, length);
    out[used + length] = '\0';
    return true;
}

static bool append_addon(char *out, size_t size, const char *sampler, enum addon addon)
{
    const char *name = addon_file_names[addon];

    if (!append_item(out, size, sampler, (size_t)(text_file_name(sampler) - sampler))
        || strlen(out) + strlen(name) >= size)
        return false;
    stpcpy(out + strlen(out), name);
    return true;
}

bool preload_rewrite(char *out, size_t size, const char *preload, const char *sampler,
                     unsigned addons)
{
    size_t length = 0;

    out[0] = '\0';
    for (enum addon addon = 0; sampler && addon < ADDONS; addon++) {
        if ((addons & 1U << addon) && !append_addon(out, size, sampler, addon))
            return false;
    }
    while ((length = next_item(&preload, length, PRELOAD_SEPARATORS)) > 0) {
        bool ours = is_sampler(preload, length) || addon_of(preload, length);

        if (!ours && !append_item(out, size, preload, length))
            return false;
    }
    return !sampler || append_item(out, size, sampler, strlen(sampler));
}
