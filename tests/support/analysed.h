/* What the tests of the analysis and the report share: a simulated job, and what becomes of it.
 * Register each test with ANALYSED_TEST; its state is then a struct analysed. */
#ifndef SITEPROF_TESTS_SUPPORT_ANALYSED_H
#define SITEPROF_TESTS_SUPPORT_ANALYSED_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/core/analysis.h"
#include "analysis/report/report.h"
#include "tests/support/simulated.h"

#define ANALYSED_JOB_ID 12345
#define ANALYSED_MAX_NODES 64

struct analysed {
    struct rules *rules;
    struct simulated *nodes[ANALYSED_MAX_NODES];
    size_t node_count;
    struct analysis *analysis;
    const struct job *job;
    json_t *json;
    char *text;
};

int analysed_setup(void **state);
int analysed_teardown(void **state);

#define ANALYSED_TEST(test) cmocka_unit_test_setup_teardown(test, analysed_setup, analysed_teardown)

struct simulated *analysed_node(struct analysed *test, uint32_t step_id, const char *node);

/* Encodes, decodes and analyses the nodes in their order, and sets job, json and text. */
const struct job *analyse(struct analysed *test);

/* The two halves of that, for a test that restricts or feeds test->analysis itself. */
void analysed_begin(struct analysed *test);
const struct job *analysed_finish(struct analysed *test);

/* The caller frees it. */
char *report_text(const json_t *report, const struct report_options *options);

/* NULL if the run has no such function. */
const struct function_row *find_function(const struct run *run, const char *name);

/* A seeded source of numbers from 0 to `bound` - 1. */
uint32_t draw(uint64_t *seed, uint32_t bound);

void assert_text_has(const char *text, const char *part);

/* Unlike assert_float_equal(), it works in double precision and never accepts NAN. */
#define assert_near(value, expected, margin) check_near(value, expected, margin, #value, __LINE__)
void check_near(double value, double expected, double margin, const char *name, int line);

#endif
