/* A process's time in each of its functions. A large job has ten million of these, which are half
 * of its merge's memory, so they are packed and can only be read in order. */
#ifndef SITEPROF_ANALYSIS_CORE_FUNCTION_TIMES_H
#define SITEPROF_ANALYSIS_CORE_FUNCTION_TIMES_H

#include <stdbool.h>
#include <stdint.h>

/* A function's code is twice its number, plus one if it has callees. A number that is too large for
 * that is written as FUNCTION_CODE_FAR, and follows in two more codes. */
#define FUNCTION_CODE_FAR (UINT16_MAX / 2U)

struct function_times {
    uint16_t *codes;
    float *seconds; /* each function's self time, and then its total time if it has callees */
    uint32_t count;
};

/* The times are the rank's; see delegation.h. */
struct function_time {
    uint32_t function; /* of the catalog */
    float self_s;
    float total_s;

    uint32_t next; /* one more than its index */
    uint32_t next_code;
    uint32_t next_seconds;
};

static inline uint32_t function_code_count(uint32_t function)
{
    return function < FUNCTION_CODE_FAR ? 1 : 3;
}

/* Returns where the next function's codes go. */
static inline uint16_t *function_code_write(uint16_t *code, uint32_t function, bool has_callees)
{
    bool far = function >= FUNCTION_CODE_FAR;

    *code++ = (uint16_t)(2 * (far ? FUNCTION_CODE_FAR : function) + has_callees);
    if (far) {
        *code++ = (uint16_t)(function >> 16);
        *code++ = (uint16_t)function;
    }
    return code;
}

/* Moves on from {0}. */
static inline bool function_time_next(struct function_time *time,
                                      const struct function_times *times)
{
    const uint16_t *code;
    uint32_t has_callees;

    if (time->next == times->count)
        return false;
    code = &times->codes[time->next_code];
    has_callees = code[0] % 2;
    time->function = code[0] / 2;
    time->next_code++;
    if (time->function == FUNCTION_CODE_FAR) {
        time->function = (uint32_t)code[1] << 16 | code[2];
        time->next_code += 2;
    }
    time->self_s = times->seconds[time->next_seconds];
    time->total_s = times->seconds[time->next_seconds + has_callees];
    time->next_seconds += 1 + has_callees;
    time->next++;
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `name` */
#define for_each_function_time(name, times)                                                        \
    for (struct function_time name = {0}; function_time_next(&name, times);)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
