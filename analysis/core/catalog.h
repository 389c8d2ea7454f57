/* One copy of each text and one number for each function, across all the nodes of a job. */
#ifndef SITEPROF_ANALYSIS_CORE_CATALOG_H
#define SITEPROF_ANALYSIS_CORE_CATALOG_H

#include <stddef.h>
#include <stdint.h>

#include "common/site/rules.h"

enum origin {
    ORIGIN_NATIVE,    /* a file of code names it */
    ORIGIN_SCRIPT,    /* the user's, and known by its source */
    ORIGIN_INSTALLED, /* a package's or the language's, likewise */
};

struct known_function {
    const char *name;
    const char *library; /* equal libraries have equal pointers */
    enum group group;
    enum group library_group;
    enum origin origin;
    enum service service; /* that it is a way into, or the row of */
    bool startup;
    bool mpi_call; /* one of the standard's, such as MPI_Send or MPI_File_write */
    bool sleeps;   /* it waits for a time or for a child, and so not for another rank */
    bool locks;    /* it waits for a mutex or a condition */
    bool in_executable;
    bool matrix_routine; /* of BLAS's level 3, such as dgemm */
    bool formatting;     /* turns numbers into text, or text into numbers */
    bool file_call;      /* libc's call to the kernel for a file, such as write */
    bool ours;           /* one of the sampler's wrappers */
};

/* Whether it is one of the interpreter's own, which says nothing of the script. */
static inline bool is_interpreter(enum group group, enum origin origin)
{
    return group == GROUP_PYTHON && origin == ORIGIN_NATIVE;
}

/* The first numbers stand for time that was measured at no known place. */
enum {
    FUNCTION_UNPLACED_CPU,
    FUNCTION_UNPLACED_BLOCKED,
    FUNCTION_UNPLACED_OFF_CPU, /* blocked or waiting for a core: the kernel did not say */
};

#define NAME_NO_FILE "[code in no file]"
#define NAME_UNPLACED_CPU "[on a CPU, place unknown]"
#define NAME_UNPLACED_BLOCKED "[blocked, place unknown]"
#define NAME_UNPLACED_OFF_CPU "[off the CPU, cause unknown]"
#define NAME_GARBAGE "(garbage collection)"
#define NAME_COMPILER "(JIT compilation)"
#define NAME_IMPORTS "(imports)"
#define NAME_IMPORTS_IO "(imports' file access)"
#define NAME_START_AND_EXIT "(Python's start and exit)"
#define NAME_GIL "(waiting for the GIL)"

struct catalog;

struct catalog *catalog_create(const struct rules *rules);
void catalog_destroy(struct catalog *catalog);

/* Returns a copy that lasts as long as the catalog. If memory runs out it returns "", and
 * catalog_failed() says so from then on. */
const char *catalog_text(struct catalog *catalog, const char *text);

/* That program holds its own copy of libc, whose functions the rules know by their names. */
void catalog_note_static(struct catalog *catalog, const char *program);

/* Returns the function's number. A lack of memory shows in catalog_failed(). */
uint32_t catalog_add_function(struct catalog *catalog, const char *name, const char *library);

/* The same for a function that is known by its source. Of the rules only `package` applies: without
 * one it has the group `usual`. */
uint32_t catalog_add_source(struct catalog *catalog, const char *name, const char *library,
                            enum group usual);

/* That function where it is blocked on no file, as "fgets (pipe)", which is no I/O. */
uint32_t catalog_add_wait(struct catalog *catalog, uint32_t function, const char *channel);

bool catalog_failed(const struct catalog *catalog);

/* By number. A list stays readable when functions are added, but lacks those. */
const struct known_function *catalog_functions(const struct catalog *catalog);
size_t catalog_function_count(const struct catalog *catalog);

/* Whether the name stands for any number of functions in generated code. */
bool catalog_is_unnamed_generated(const char *name);

/* Takes a file's name without its folder. */
bool catalog_is_sampler(const char *library);

#endif
