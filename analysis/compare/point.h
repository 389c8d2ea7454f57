/* A run as one point of a series of comparable runs, made from its report's JSON. */
#ifndef SITEPROF_ANALYSIS_COMPARE_POINT_H
#define SITEPROF_ANALYSIS_COMPARE_POINT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "analysis/report/page.h"

#define POINT_FUNCTIONS 12
#define SERIES_NAME_SIZE 17

struct point_function {
    int32_t key; /* of its name; never 0 */
    float seconds;
};

struct point {
    int64_t start_us;
    double seconds;
    size_t function_count;
    struct point_function functions[POINT_FUNCTIONS]; /* the heaviest */
};

/* Whether all its ranks reported, and exited with 0. */
bool run_ended_normally(const json_t *run);

/* Names the series of one of a report's runs, or returns false if it is in none. */
bool series_of_run(const json_t *report, const json_t *run, char name[SERIES_NAME_SIZE]);

struct point point_of_run(const json_t *run);

/* The run's function or kernel with that key, or NULL. */
const json_t *point_find_row(const json_t *run, int32_t key);

/* 0 if it is not among the heaviest. */
double point_function_s(const struct point *point, int32_t key);

/* An unnamed function's offset means nothing in another build, so all of a file's go by one name.
 */
bool function_is_unnamed(const char *name);
struct phrase function_lasting_name(const char *name);

/* Keys are stored, so neither they nor the names of series may ever be made another way. */
int32_t function_key(const char *name, const char *group);
bool function_key_is_mpi(int32_t key);

/* Time at no known place has rows like a function's, but is none. */
bool function_key_is_unplaced(int32_t key);

/* The part of it off the CPU, which is where the time that a virtual machine's host took shows. */
double point_unplaced_wait_s(const struct point *point);

#endif
