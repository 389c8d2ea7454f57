/* The kinds of value that a key of the config file can have. For config.c alone. */
#ifndef SITEPROF_COMMON_SITE_CONFIG_VALUE_H
#define SITEPROF_COMMON_SITE_CONFIG_VALUE_H

#include <stddef.h>

#include "common/base/error.h"

enum config_kind {
    /* Kept as allocated text. */
    CONFIG_TEXT,
    CONFIG_NAME,
    CONFIG_LIST,
    CONFIG_PAIRS, /* a list of ACCOUNT:USER */
    CONFIG_URL,
    CONFIG_ADDRESS,
    CONFIG_FILE, /* may be empty */
    CONFIG_FOLDER,
    CONFIG_FOLDERS,

    CONFIG_SWITCH,
    CONFIG_NUMBER,
    CONFIG_PERCENT,
    CONFIG_LINK_ACCESS,
    CONFIG_SAMPLING,
};

struct config_key {
    const char *section;
    const char *name;
    size_t offset; /* of its field in the section's struct */
    enum config_kind kind;
    const char *fallback;
    unsigned least; /* for CONFIG_NUMBER */
    unsigned most;
};

/* Checks `text` and stores it in the key's field of `owner`. On failure `err` says what the value
 * must be, as in "yes or no". */
int config_value_set(const struct config_key *key, void *owner, const char *text,
                     struct error *err);
void config_value_release(const struct config_key *key, void *owner);

#endif
