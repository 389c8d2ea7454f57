/* Waits with a timeout, between spells of work: none may return early. */
#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

#include "cases.h"

static int epoll_fd;
static int listener;
static sem_t never_posted;

static void wait_in_every_way(void)
{
    struct epoll_event event;
    struct timespec now;

    compute(1);
    CHECK(nanosleep(&(struct timespec){0, 100000}, NULL) == 0);
    compute(1);
    CHECK(poll(NULL, 0, 1) == 0);
    compute(1);
    CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, 100}) == 0);
    compute(1);
    CHECK(epoll_wait(epoll_fd, &event, 1, 1) == 0);
    compute(1);
    clock_gettime(CLOCK_REALTIME, &now);
    now.tv_nsec += now.tv_nsec < 999000000 ? 1000000 : 0;
    CHECK(sem_timedwait(&never_posted, &now) < 0 && errno == ETIMEDOUT);
    compute(1);
    CHECK(accept(listener, NULL, NULL) < 0 && errno == EAGAIN);
}

static void wait_in_threads(void)
{
    const struct sockaddr_un address = {AF_UNIX, ""};
    const struct timeval timeout = {0, 1000};

    epoll_fd = epoll_create1(0);
    sem_init(&never_posted, 0, 0);
    listener = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(bind(listener, (const struct sockaddr *)&address, sizeof address.sun_family) == 0);
    CHECK(listen(listener, 1) == 0);
    CHECK(setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
    race(wait_in_every_way, wait_in_every_way, 2);
}

const struct test_case cases[] = {{"all", wait_in_threads}, {0}};
