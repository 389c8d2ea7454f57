/* Tells by its path whose a file of Python's is. It is safe in a signal handler. */
#ifndef SITEPROF_COMMON_BASE_PYTHON_PATH_H
#define SITEPROF_COMMON_BASE_PYTHON_PATH_H

enum python_place {
    PYTHON_OWN,       /* the user's */
    PYTHON_GENERATED, /* in no file, such as "<string>" */
    PYTHON_STANDARD,  /* of the standard library */
    PYTHON_PACKAGE,   /* of an installed package */
};

/* For the last two, `*within` becomes the part of the path from its top-level package or module. */
enum python_place python_place_of(const char *path, const char **within);

#endif
