/* The frame of the test programs: each lists its cases, and `PROGRAM CASE` runs one. What a case
 * prints must not depend on timing, since it is compared with and without the sampler. */
#ifndef SITEPROF_TESTS_E2E_HARMLESS_PROGRAMS_CASES_H
#define SITEPROF_TESTS_E2E_HARMLESS_PROGRAMS_CASES_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

struct test_case {
    const char *name;
    void (*run)(void);
};

/* Ends with an empty entry. */
extern const struct test_case cases[];

/* What follows the case's name on the command line. */
extern char **case_arguments;

#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
_Noreturn void check_failed(const char *condition, const char *file, int line);

/* Enough CPU time for dozens of samples. */
#define WORK_MS 150

/* The calling thread's CPU time. */
long cpu_ms(void);

/* Uses the CPU. Safe in a signal handler. */
void compute(long ms);
void compute_briefly(void);

pthread_t start_thread(void *(*routine)(void *), void *argument);

/* Runs `background` over and over on several threads, and `foreground` on the caller's, until the
 * process has done some work. */
void race(void (*foreground)(void), void (*background)(void), int threads);

/* Returns the wait status. */
int reap(pid_t child);
int reap_any(void);

/* With a page below it that faults. */
stack_t map_stack(size_t size);

#endif
