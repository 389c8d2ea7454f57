/* How OpenMP must share each variable of a loop, as far as gcc's analysis proves it. */
#ifndef SITEPROF_CLI_LOOPS_SCOPING_H
#define SITEPROF_CLI_LOOPS_SCOPING_H

#include "analysis/report/page.h"
#include "cli/loops/compiler.h"
#include "common/base/vector.h"

#define VARIABLE_NAME_BYTES 128

enum scope {
    SCOPE_SHARED,
    SCOPE_PRIVATE,
    SCOPE_REDUCTION,
    SCOPE_UNPROVED,
};

struct scoped_variable {
    char name[VARIABLE_NAME_BYTES];
    bool needs_clause; /* it is declared outside the loop, and is not its index */
    enum scope scope;
    const char *detail; /* a reduction's operation, or why it is unproved */
};

/* Start from {0}, and release `variables`. */
struct scoping {
    VECTOR(struct scoped_variable) variables;
    struct phrase obstacle; /* what no clause can mend, or empty */
};

/* For the loop on that line of an analysed file. Fails if nothing can be told of it. */
int scoping_find(struct scoping *scoping, const struct compilation *compilation, long line,
                 struct error *err);

#endif
