/* The text of a failure, owned by the caller. It names the thing, the cause and the cure. */
#ifndef SITEPROF_COMMON_BASE_ERROR_H
#define SITEPROF_COMMON_BASE_ERROR_H

/* The exit status of every program for a wrong command line. */
#define EXIT_USAGE 2

struct error {
    char text[512];
};

/* Returns -1, so that a function can fail in one statement. `err` may be NULL, and its present
 * text may be one of the arguments. */
int error_set(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
