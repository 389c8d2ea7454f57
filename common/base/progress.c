/* One thread shows and hides the line, and a second draws it. The lock guards the text. */
#include "common/base/progress.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/base/wait.h"

#define USUAL_COLUMNS 80
#define SECONDS_COLUMNS 16
#define ERASE_LINE "\r\033[K"

static struct {
    bool shown;
    pthread_t painter;
    sem_t hidden;
    pthread_mutex_t lock;
    char text[160];
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_watched(void)
{
    return tcgetpgrp(STDERR_FILENO) == getpgrp();
}

/* A line that wraps could not be erased. */
static void draw(unsigned seconds)
{
    struct winsize window = {0};
    char text[2 * sizeof progress.text];
    size_t columns;

    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    columns = window.ws_col > SECONDS_COLUMNS ? window.ws_col : USUAL_COLUMNS;
    pthread_mutex_lock(&progress.lock);
    snprintf(text, sizeof text, "%s: %s", program_invocation_short_name, progress.text);
    pthread_mutex_unlock(&progress.lock);
    text_make_printable(text, columns - SECONDS_COLUMNS);
    dprintf(STDERR_FILENO, ERASE_LINE "%s (%u s)", text, seconds);
}

static void *paint(void *unused)
{
    uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    bool drawn = false;

    while (!wait_for_semaphore(&progress.hidden, deadline_in(1000))) {
        if (is_watched()) {
            draw((unsigned)((clock_ns(CLOCK_MONOTONIC) - start_ns) / NS_PER_S));
            drawn = true;
        }
    }
    if (drawn && is_watched())
        dprintf(STDERR_FILENO, ERASE_LINE);
    return unused;
}

void progress_show(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    pthread_mutex_lock(&progress.lock);
    vsnprintf(progress.text, sizeof progress.text, format, arguments);
    pthread_mutex_unlock(&progress.lock);
    va_end(arguments);
    if (progress.shown || !is_watched())
        return;
    sem_init(&progress.hidden, 0, 0);
    progress.shown = pthread_create(&progress.painter, NULL, paint, NULL) == 0;
}

void progress_hide(void)
{
    if (!progress.shown)
        return;
    sem_post(&progress.hidden);
    pthread_join(progress.painter, NULL);
    sem_destroy(&progress.hidden);
    progress.shown = false;
}
