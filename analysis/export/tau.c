/* TAU's profile.NODE.CONTEXT.THREAD files, with time charged as in the report. Sampling counts no
 * calls, so every function has one. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/export/export.h"
#include "common/base/files.h"

struct timer {
    uint64_t exclusive_us;
    uint64_t inclusive_us;
    size_t last_stack; /* that was added, plus one: recursion counts once */
};

static void *begin(const struct job *job, const char *folder, FILE *out, struct error *err)
{
    (void)job;
    (void)out;
    if (make_folders(folder, 0777) == 0)
        return (void *)folder;
    error_set(err, "cannot make the folder %s (%s)", folder, strerror(errno));
    return NULL;
}

/* The catalog's first function, which is no known place, serves as TAU's top-level timer. */
static size_t add_up(const struct exported_thread *thread, struct timer *timers)
{
    size_t count = 1;

    for (size_t i = 0; i < thread->stack_count; i++) {
        uint32_t call = thread->calls[thread->stacks[i].call].charged;
        uint64_t us = thread->stacks[i].time_us;

        timers[0].inclusive_us += us;
        timers[thread->calls[call].function].exclusive_us += us;
        for (; call; call = thread->calls[call].caller) {
            struct timer *timer = &timers[thread->calls[call].function];

            count += timer->last_stack == 0;
            timer->inclusive_us += timer->last_stack == i + 1 ? 0 : us;
            timer->last_stack = i + 1;
        }
    }
    return count;
}

static void write_unquoted(FILE *file, const char *text)
{
    for (; *text; text++)
        fputc(*text == '"' ? '\'' : *text, file);
}

static void write_timers(FILE *file, const struct exported_thread *thread, struct timer *timers)
{
    fprintf(file, "%zu templated_functions_MULTI_TIME\n", add_up(thread, timers));
    fputs("# Name Calls Subrs Excl Incl ProfileCalls #\n", file);
    fprintf(file, "\".TAU application\" 1 0 %" PRIu64 " %" PRIu64 " 0 GROUP=\"TAU_DEFAULT\"\n",
            timers[0].exclusive_us, timers[0].inclusive_us);
    for (size_t i = 1; i < thread->function_count; i++) {
        if (timers[i].last_stack == 0)
            continue;
        fputc('"', file);
        write_unquoted(file, thread->functions[i].name);
        fputs(" [{", file);
        write_unquoted(file, thread->functions[i].library);
        fprintf(file, "} {0}]\" 1 0 %" PRIu64 " %" PRIu64 " 0 GROUP=\"%s\"\n",
                timers[i].exclusive_us, timers[i].inclusive_us,
                group_name(thread->functions[i].group));
    }
    fputs("0 aggregates\n", file);
}

static int add_thread(void *folder, const struct exported_thread *thread, struct error *err)
{
    struct timer *timers = calloc(thread->function_count, sizeof *timers);
    char path[PATH_MAX];
    FILE *file;

    snprintf(path, sizeof path, "%s/profile.%u.0.%u", (const char *)folder, thread->rank,
             thread->thread);
    file = timers ? fopen(path, "we") : NULL;
    if (file)
        write_timers(file, thread, timers);
    free(timers);
    if (!file || (ferror(file) | fclose(file)))
        return error_set(err, "cannot write %s (%s)", path, strerror(errno));
    return 0;
}

static int end(void *folder, struct error *err)
{
    (void)folder;
    (void)err;
    return 0;
}

const struct export_format export_tau = {"tau", true, begin, NULL, add_thread, end, NULL};
