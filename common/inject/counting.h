/* What the library of mode counts, the collector and the analysis agree on. Profiles store these
 * numbers, so add to the ends and never renumber. */
#ifndef SITEPROF_COMMON_INJECT_COUNTING_H
#define SITEPROF_COMMON_INJECT_COUNTING_H

#define ENV_FUNCTIONS "SITEPROF_FUNCTIONS"

/* Why a function's count is not known to be exact. */
enum doubt {
    DOUBT_NONE,

    /* Every entry into its code was counted, but there may have been other calls. */
    DOUBT_NO_DEBUG_INFO,
    DOUBT_INLINE_ELSEWHERE,
    DOUBT_OLDER_VERSION,
    DOUBT_STARTED_LATE,
    DOUBT_LIBRARY_MISSED,
    DOUBT_INLINED,
    DOUBT_COPY_REFUSED,

    /* It was left as it is, and not counted. */
    DOUBT_SHARED_CODE,
    DOUBT_TOO_SHORT,
    DOUBT_LOOP_AT_ENTRY,
    DOUBT_JUMPED_INTO,
    DOUBT_UNMOVABLE,
    DOUBT_NO_UNWIND_DATA,
    DOUBT_CODE_CHANGED,
    DOUBT_CHOSEN_AT_LOAD,
    DOUBT_NOT_WRITABLE,
    DOUBT_THREADS_RUNNING,
    DOUBT_ONLY_PARTS,

    /* Of a name that no function answered to. */
    DOUBT_NOT_FOUND,
    DOUBT_NOT_SEARCHED,
    DOUBTS
};

#define DOUBT_FIRST_REFUSAL DOUBT_SHARED_CODE

#endif
