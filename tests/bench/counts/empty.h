/* Library functions that do next to nothing, each with a twin that is not counted. */
#ifndef SITEPROF_TESTS_BENCH_COUNTS_EMPTY_H
#define SITEPROF_TESTS_BENCH_COUNTS_EMPTY_H

typedef long routine(const char *, const char *, const int *m, const int *n, const int *k);

routine in_library, twin_in_library, dgemm_, twin_of_dgemm;

#define DEFINE_ROUTINE(name)                                                                       \
    long name(const char *a, const char *b, const int *m, const int *n, const int *k)              \
    {                                                                                              \
        return (b - a) + *m + *n + *k;                                                             \
    }

#endif
