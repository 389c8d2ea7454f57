/* The items of SITEPROF_FUNCTIONS, and the symbols that answer to them. */
#ifndef SITEPROF_SAMPLER_COUNTS_WISHES_H
#define SITEPROF_SAMPLER_COUNTS_WISHES_H

#include "sampler/counts/groups.h"
#include "sampler/counts/spelling.h"

struct wish_match {
    uint64_t wishes; /* a bit for each */
    bool by_name;    /* one of them is no group and has no * */
};

/* Adds them to the listing. Returns whether there are any. `variable` may be NULL. */
bool wishes_read(const char *variable);

struct wish_match wishes_match(const char *symbol, const struct spelling *spelling,
                               enum function_group group);

#endif
