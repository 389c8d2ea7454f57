#include "spank/node/pace.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"

#define BURST_STEPS 32
#define STEP_EVERY_MS 1000
#define PAUSE_MS_FIRST 2000
#define PAUSE_DOUBLINGS_MAX 7
#define RETRY_AFTER_S_MAX 3600

/* Times are deadlines (clock.h). There is no lock: a lost update costs one upload more or less. */
struct pace {
    int64_t burst_spent_until;
    int64_t paused_until;
    int64_t asked_until;
    uint32_t failures;
    struct error cause; /* of the last one */
};

unsigned pace_random(unsigned limit)
{
    unsigned value;

    if (getrandom(&value, sizeof value, GRND_NONBLOCK) != sizeof value)
        value = (unsigned)clock_ns(CLOCK_MONOTONIC);
    return limit ? value % limit : 0;
}

static int pace_load(const struct node *node, struct pace *pace)
{
    int64_t latest = deadline_in(2000L * RETRY_AFTER_S_MAX);
    char path[PATH_MAX + 8];
    int fd;

    snprintf(path, sizeof path, "%s/pace", node->runtime_dir);
    fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    /* Times far ahead are from before a reboot. */
    if (pread(fd, pace, sizeof *pace, 0) != sizeof *pace || pace->burst_spent_until > latest
        || pace->paused_until > latest || pace->asked_until > latest)
        *pace = (struct pace){0};
    return fd;
}

static void pace_store(int fd, const struct pace *pace)
{
    if (fd >= 0)
        write_all(fd, pace, sizeof *pace);
    close_if_open(fd);
}

bool pace_allows(const struct node *node, enum urgency urgency)
{
    struct pace pace;
    int fd = pace_load(node, &pace);
    int64_t now = deadline_in(0);
    bool allowed = now >= pace.asked_until && now >= pace.paused_until;

    if (allowed && urgency == URGENCY_SHORT_STEP) {
        int64_t spent_until =
            (pace.burst_spent_until > now ? pace.burst_spent_until : now) + STEP_EVERY_MS;

        allowed = spent_until - now <= (int64_t)BURST_STEPS * STEP_EVERY_MS;
        if (allowed)
            pace.burst_spent_until = spent_until;
    }
    pace_store(fd, &pace);
    return allowed;
}

int pace_check_job_end(const struct node *node, struct error *err)
{
    struct pace pace;

    close_if_open(pace_load(node, &pace));
    if (deadline_in(0) >= pace.asked_until)
        return 0;
    return error_set(err, "%s has asked this node to wait, saying \"%.200s\"", node->config->url,
                     pace.cause.text);
}

void pace_note_success(const struct node *node)
{
    struct pace pace;
    int fd = pace_load(node, &pace);

    pace_store(fd, &(struct pace){.burst_spent_until = pace.burst_spent_until});
}

static int64_t jittered(unsigned ms)
{
    return deadline_in(ms + pace_random(ms / 2));
}

void pace_note_failure(const struct node *node, unsigned retry_after_s, const struct error *cause)
{
    struct pace pace;
    int fd = pace_load(node, &pace);

    pace.paused_until =
        jittered(PAUSE_MS_FIRST << (pace.failures < PAUSE_DOUBLINGS_MAX ? pace.failures
                                                                        : PAUSE_DOUBLINGS_MAX));
    pace.asked_until =
        jittered(1000 * (retry_after_s < RETRY_AFTER_S_MAX ? retry_after_s : RETRY_AFTER_S_MAX));
    pace.failures++;
    error_set(&pace.cause, "%s", cause->text);
    pace_store(fd, &pace);
}
