#include "ingest/http/intake.h"

#include <pthread.h>
#include <time.h>

#include "common/base/limits.h"

/* Two uploads of the largest size that stall must still leave room for others. */
#define WAIT_ABOVE_BYTES (80 * MIB)
#define REFUSE_ABOVE_BYTES (256 * MIB)
#define WAIT_S 10

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_room = PTHREAD_COND_INITIALIZER;
static size_t held_bytes;

bool intake_await_room(void)
{
    struct timespec until;
    int failure = 0;

    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += WAIT_S;
    pthread_mutex_lock(&lock);
    while (held_bytes > WAIT_ABOVE_BYTES && !failure)
        failure = pthread_cond_timedwait(&has_room, &lock, &until);
    pthread_mutex_unlock(&lock);
    return !failure;
}

bool intake_add(size_t bytes)
{
    bool fits;

    pthread_mutex_lock(&lock);
    held_bytes += bytes;
    fits = held_bytes <= REFUSE_ABOVE_BYTES;
    pthread_mutex_unlock(&lock);
    return fits;
}

/* It wakes two, so that the queue drains, and not all, who would overrun the bound together. */
void intake_remove(size_t bytes)
{
    pthread_mutex_lock(&lock);
    held_bytes -= bytes;
    if (held_bytes <= WAIT_ABOVE_BYTES) {
        pthread_cond_signal(&has_room);
        pthread_cond_signal(&has_room);
    }
    pthread_mutex_unlock(&lock);
}
