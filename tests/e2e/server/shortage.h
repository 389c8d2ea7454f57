/* The file that `starve` shares with failing_malloc.so in the daemon. */
#ifndef SITEPROF_TESTS_E2E_SERVER_SHORTAGE_H
#define SITEPROF_TESTS_E2E_SERVER_SHORTAGE_H

#include <stdatomic.h>

struct shortage {
    atomic_long countdown; /* the allocation that takes it from 1 to 0 fails */
};

#endif
