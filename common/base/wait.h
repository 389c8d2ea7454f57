/* Waiting for a semaphore by a deadline of clock.h. */
#ifndef SITEPROF_COMMON_BASE_WAIT_H
#define SITEPROF_COMMON_BASE_WAIT_H

#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>

/* Returns whether it took the semaphore. A signal does not end the wait. */
bool wait_for_semaphore(sem_t *semaphore, int64_t deadline);

#endif
