#include "analysis/core/fortran_io.h"

#include <stdlib.h>
#include <string.h>

#include "common/format/metrics.h"

/* Of a statement's CPU time. For reals it is a third or more, and without a format nothing. */
#define CONVERTING_MIN_SHARE 0.1

enum direction {
    READING,
    WRITING,
    DIRECTIONS
};

/* default.rules gives the first names, and puts all four in their group. */
static const char *const statement_names[DIRECTIONS] = {"Fortran READ", "Fortran WRITE"};
static const char *const formatted_names[DIRECTIONS] = {"formatted READ", "formatted WRITE"};

struct cpu_time {
    uint64_t us;
    uint64_t converting_us; /* a part of that */
};

struct call_time {
    struct cpu_time total;                  /* of the call and all below it */
    struct cpu_time statements[DIRECTIONS]; /* that it executes itself */
};

/* DIRECTIONS if the function has neither name. */
static enum direction direction_of(const struct known_function *function,
                                   const char *const names[DIRECTIONS])
{
    enum direction direction = 0;

    if (function->group != GROUP_IO)
        return DIRECTIONS;
    while (direction < DIRECTIONS && strcmp(function->name, names[direction]) != 0)
        direction++;
    return direction;
}

bool fortran_is_statement(const struct known_function *function)
{
    return direction_of(function, statement_names) != DIRECTIONS;
}

bool fortran_is_formatted(const struct known_function *function)
{
    return direction_of(function, formatted_names) != DIRECTIONS;
}

static void add_process(struct call_time *times, const ProfileProcess *process)
{
    for (size_t i = 0; i < process->n_threads; i++) {
        for_each_sample(sample, process->threads[i])
            times[sample.call].total.us += sample.values[METRIC_CPU];
    }
}

static void add_time(struct cpu_time *sum, struct cpu_time time)
{
    sum->us += time.us;
    sum->converting_us += time.converting_us;
}

/* A call's number is higher than its parent's. */
static void add_outwards(struct call_time *times, const NodeProfile *profile,
                         const struct known_function *known, const uint32_t *functions)
{
    for (size_t call = profile->n_call_parent; call > 0; call--) {
        const struct known_function *function = &known[functions[call]];
        struct call_time *parent = &times[profile->call_parent[call - 1]];
        enum direction direction = direction_of(function, statement_names);

        if (function->formatting)
            times[call].total.converting_us = times[call].total.us;
        add_time(&parent->total, times[call].total);
        if (direction != DIRECTIONS)
            add_time(&parent->statements[direction], times[call].total);
    }
}

static void rename_statements(const struct call_time *times, const NodeProfile *profile,
                              struct catalog *catalog, uint32_t *functions)
{
    for (size_t call = 1; call <= profile->n_call_parent; call++) {
        const struct known_function *function = &catalog_functions(catalog)[functions[call]];
        enum direction direction = direction_of(function, statement_names);
        struct cpu_time time;

        if (direction == DIRECTIONS)
            continue;
        time = times[profile->call_parent[call - 1]].statements[direction];
        if ((double)time.converting_us > CONVERTING_MIN_SHARE * (double)time.us)
            functions[call] =
                catalog_add_function(catalog, formatted_names[direction], function->library);
    }
}

int fortran_name_formatted(const NodeProfile *profile, struct catalog *catalog, uint32_t *functions)
{
    const struct known_function *known = catalog_functions(catalog);
    struct call_time *times;
    bool any = false;

    for (size_t call = 1; call <= profile->n_call_parent && !any; call++)
        any = fortran_is_statement(&known[functions[call]]);
    if (!any)
        return 0;
    times = calloc(profile->n_call_parent + 1, sizeof *times);
    if (!times)
        return -1;
    for (size_t i = 0; i < profile->n_processes; i++)
        add_process(times, profile->processes[i]);
    add_outwards(times, profile, known, functions);
    rename_statements(times, profile, catalog, functions);
    free(times);
    return 0;
}
