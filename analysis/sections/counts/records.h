/* What the section keeps of each process, and its stages. Private to this folder. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_COUNTS_RECORDS_H
#define SITEPROF_ANALYSIS_SECTIONS_COUNTS_RECORDS_H

#include "analysis/core/records.h"
#include "analysis/report/fields.h"
#include "analysis/sections/counts/counts.h"

/* One function in one process, with its clones and overloads. */
struct called {
    double calls;
    float time_s;
    float rank_time_s;
    uint32_t function; /* of the catalog */
    uint8_t doubt;
};

struct missing_name {
    const char *name; /* equal names have equal pointers */
    enum doubt doubt;
};

struct process_counts {
    struct called *functions; /* by rising number */
    struct size_row *sizes;
    struct missing_name *missing;
    uint16_t function_count;
    uint16_t size_count;
    uint8_t missing_count;
    uint8_t state; /* a ProfileCounts__State */
    bool has_wishes;
    bool overflowed;
    bool is_listed_fork; /* and no sum of brief ones */
};

static inline struct process_counts *process_counts_of(const struct process_record *process)
{
    return process_data(process, SECTION_COUNTS);
}

/* digest.c */
bool counts_are_sound(const ProfileProcess *process, const NodeProfile *profile);
int counts_digest(struct analysis *analysis, const struct digestion *digestion);
bool counts_are_whole(const struct process_record *process);

/* A process's calls of the catalog's function; NAN unless its counts are whole. */
double counts_in_process(const struct process_record *process, uint32_t function);

/* merge.c */
int counts_merge(struct analysis *analysis, struct run *run);

/* json.c */
void counts_to_json(struct fields *object, const struct run_json *view);

/* Of two copies of one function, or of one on two ranks. */
static inline enum doubt doubt_of_both(enum doubt one, enum doubt other)
{
    enum doubt worse = one > other ? one : other;

    if ((one >= DOUBT_FIRST_REFUSAL) == (other >= DOUBT_FIRST_REFUSAL))
        return worse;
    return worse == DOUBT_ONLY_PARTS ? DOUBT_INLINED : DOUBT_COPY_REFUSED;
}

#endif
