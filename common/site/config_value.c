#include "common/site/config_value.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/base/text.h"
#include "common/inject/sampling.h"
#include "common/site/link_access.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "._-"
#define NAME_MAX_BYTES 64
#define PORT_MAX 65535

static bool is_made_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

static bool is_url(const char *text)
{
    const char *host;

    if (!text_starts_with(text, "http://") && !text_starts_with(text, "https://"))
        return false;
    host = strchr(text, '/') + 2;
    return *host && *host != '/' && !strpbrk(host, " \t?#@");
}

static bool is_address(const char *text)
{
    const char *colon = strrchr(text, ':');
    uint64_t port;

    return colon && colon != text && is_made_of(text, NAME_CHARACTERS ":[]")
           && text_to_number(colon + 1, PORT_MAX, &port) && port > 0;
}

static bool are_folders(const char *text)
{
    for (const char *colon = strchr(text, ':'); colon; colon = strchr(colon + 1, ':'))
        if (colon[1] != '/')
            return false;
    return text[0] == '/';
}

/* Each item of the list must be two words with a colon between them. */
static bool are_pairs(const char *text)
{
    while (*(text += strspn(text, ", \t"))) {
        size_t first = strcspn(text, ":, \t");
        size_t second = text[first] == ':' ? strcspn(text + first + 1, ":, \t") : 0;

        if (first == 0 || second == 0)
            return false;
        text += first + 1 + second;
        text += strspn(text, " \t");
        if (*text && *text != ',')
            return false;
    }
    return true;
}

static int check_text(enum config_kind kind, const char *text, struct error *err)
{
    if (!*text && kind != CONFIG_FOLDER && kind != CONFIG_ADDRESS)
        return 0;
    if (kind == CONFIG_NAME
        && (!is_made_of(text, NAME_CHARACTERS) || strlen(text) > NAME_MAX_BYTES))
        return error_set(err, "up to %d letters, digits, '.', '_' or '-'", NAME_MAX_BYTES);
    if (kind == CONFIG_PAIRS && !are_pairs(text))
        return error_set(err, "a list like ocean:ada, ice:@glaciologists");
    if (kind == CONFIG_URL && !is_url(text))
        return error_set(err, "like https://profile.example.org");
    if (kind == CONFIG_ADDRESS && !is_address(text))
        return error_set(err, "an address and a port, like 127.0.0.1:8750");
    if ((kind == CONFIG_FILE || kind == CONFIG_FOLDER) && text[0] != '/')
        return error_set(err, "an absolute path");
    if (kind == CONFIG_FOLDERS && !are_folders(text))
        return error_set(err, "absolute paths with ':' between them");
    return 0;
}

/* Turns "a, b ,c," into "a,b,c", so that readers need only split at commas. */
static void tidy_list(char *list)
{
    char *out = list;
    char *rest = list;
    char *item;

    while ((item = strsep(&rest, ","))) {
        size_t length;

        item += strspn(item, " \t");
        length = strlen(item);
        while (length > 0 && strchr(" \t", item[length - 1]))
            length--;
        if (length > 0 && out != list)
            *out++ = ',';
        memmove(out, item, length);
        out += length;
    }
    *out = '\0';
}

static void drop_last_slashes(char *text)
{
    for (size_t length = strlen(text); length > 1 && text[length - 1] == '/'; length--)
        text[length - 1] = '\0';
}

static int set_text(enum config_kind kind, char **field, const char *text, struct error *err)
{
    char *copy;

    if (check_text(kind, text, err) < 0)
        return -1;
    copy = strdup(text);
    if (!copy)
        return error_set(err, "small enough to fit in memory");
    if (kind == CONFIG_LIST || kind == CONFIG_PAIRS)
        tidy_list(copy);
    if (kind == CONFIG_URL || kind == CONFIG_FOLDER)
        drop_last_slashes(copy);
    free(*field);
    *field = copy;
    return 0;
}

static int find_word(const char *const *words, const char *text)
{
    for (int i = 0; words[i]; i++)
        if (strcasecmp(words[i], text) == 0)
            return i;
    return -1;
}

static int set_switch(bool *field, const char *text, struct error *err)
{
    static const char *const off[] = {"no", "false", "off", "0", NULL};
    static const char *const on[] = {"yes", "true", "on", "1", NULL};

    *field = find_word(on, text) >= 0;
    if (!*field && find_word(off, text) < 0)
        return error_set(err, "yes or no");
    return 0;
}

static int set_number(const struct config_key *key, unsigned *field, const char *text,
                      struct error *err)
{
    uint64_t number;

    if (!text_to_number(text, key->most, &number) || number < key->least)
        return error_set(err, "a whole number from %u to %u", key->least, key->most);
    *field = (unsigned)number;
    return 0;
}

static int set_percent(double *field, const char *text, struct error *err)
{
    char *end;

    *field = strtod(text, &end);
    if (!is_made_of(text, DIGITS ".") || *end || *field <= 0 || *field > 100)
        return error_set(err, "a number above 0 and up to 100, like 0.5");
    return 0;
}

static int set_link_access(enum link_access *field, const char *text, struct error *err)
{
    static const char *const words[] = {
        [LINK_ACCESS_NONE] = "none", [LINK_ACCESS_JOB] = "job", [LINK_ACCESS_USER] = "user", NULL};
    int found = find_word(words, text);

    if (found < 0)
        return error_set(err, "none, job or user");
    *field = (enum link_access)found;
    return 0;
}

static int set_sampling(enum sampling_way *field, const char *text, struct error *err)
{
    static const char *const words[] = {[SAMPLING_AUTO] = "auto",
                                        [SAMPLING_OUTSIDE] = "outside",
                                        [SAMPLING_PRELOAD] = "preload",
                                        NULL};
    int found = find_word(words, text);

    if (found < 0)
        return error_set(err, "auto, outside or preload");
    *field = (enum sampling_way)found;
    return 0;
}

int config_value_set(const struct config_key *key, void *owner, const char *text, struct error *err)
{
    void *field = (char *)owner + key->offset;

    switch (key->kind) {
    case CONFIG_SWITCH:
        return set_switch(field, text, err);
    case CONFIG_NUMBER:
        return set_number(key, field, text, err);
    case CONFIG_PERCENT:
        return set_percent(field, text, err);
    case CONFIG_LINK_ACCESS:
        return set_link_access(field, text, err);
    case CONFIG_SAMPLING:
        return set_sampling(field, text, err);
    default:
        return set_text(key->kind, field, text, err);
    }
}

void config_value_release(const struct config_key *key, void *owner)
{
    void *field = (char *)owner + key->offset;

    if (key->kind < CONFIG_SWITCH)
        free(*(char **)field);
}
