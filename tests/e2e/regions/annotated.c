/* Does what its arguments say, in order: see `behaviours`. With RANK:WORD, only in that rank. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sampler/include/siteprof.h"
#include "tests/e2e/report/work.h"

#define THREADS 4

static double wall_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

NAMED static void wanted(const char *seconds)
{
    burn(strtod(seconds, NULL));
}

NAMED static void unwanted(const char *seconds)
{
    burn(strtod(seconds, NULL));
}

NAMED static void nap(const char *seconds)
{
    usleep((useconds_t)(strtod(seconds, NULL) * 1e6));
}

static void stop(const char *unused)
{
    (void)unused;
    siteprof_stop();
}

static void start(const char *unused)
{
    (void)unused;
    siteprof_start();
}

/* Prints the clock, for the test to hold the report against. */
static void mark(const char *label)
{
    printf("%s=%.6f\n", label, wall_seconds());
    fflush(stdout);
}

static void *work_unwanted(void *seconds)
{
    unwanted(seconds);
    return NULL;
}

static void *enter_often(void *count)
{
    for (long i = strtol(count, NULL, 10); i > 0; i--) {
        siteprof_region_begin("shared");
        siteprof_region_end("shared");
    }
    siteprof_region_begin("left open");
    return NULL;
}

static void in_threads(void *(*routine)(void *), const char *argument)
{
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, routine, (void *)argument);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void unwanted_threads(const char *seconds)
{
    in_threads(work_unwanted, seconds);
}

static void entering_threads(const char *count)
{
    in_threads(enter_often, count);
}

static void many_names(const char *count)
{
    for (long i = strtol(count, NULL, 10); i > 0; i--) {
        char name[32];

        snprintf(name, sizeof name, "step %ld", i);
        siteprof_region_begin(name);
        siteprof_region_end(name);
    }
}

static void nest(const char *depth)
{
    for (long i = strtol(depth, NULL, 10); i > 0; i--)
        siteprof_region_begin("deep");
    for (long i = strtol(depth, NULL, 10); i > 0; i--)
        siteprof_region_end("deep");
}

static void no_name(const char *unused)
{
    (void)unused;
    siteprof_region_begin(NULL);
    siteprof_region_end(NULL);
}

/* The child does the rest. */
static void split(const char *unused)
{
    (void)unused;
    if (fork() != 0) {
        wait(NULL);
        exit(EXIT_SUCCESS);
    }
}

static void die(const char *signal_number)
{
    raise((int)strtol(signal_number, NULL, 10));
}

static const struct {
    const char *word;
    void (*act)(const char *value);
} behaviours[] = {
    {"begin", siteprof_region_begin},
    {"end", siteprof_region_end},
    {"stop", stop},
    {"start", start},
    {"wanted", wanted},
    {"unwanted", unwanted},
    {"nap", nap},
    {"mark", mark},
    {"unwanted-threads", unwanted_threads},
    {"entering-threads", entering_threads},
    {"many-names", many_names},
    {"nest", nest},
    {"no-name", no_name},
    {"fork", split},
    {"die", die},
};

/* Takes WORD or WORD=VALUE. */
static int act(char *argument)
{
    const char *word = strsep(&argument, "=");

    for (size_t i = 0; i < sizeof behaviours / sizeof *behaviours; i++) {
        if (strcmp(behaviours[i].word, word) == 0) {
            behaviours[i].act(argument);
            return 0;
        }
    }
    fprintf(stderr, "no behaviour is called %s\n", word);
    return -1;
}

int main(int argc, char **argv)
{
    const char *rank = getenv("PMI_RANK");

    for (int i = 1; i < argc; i++) {
        int ranked = argv[i][0] && argv[i][1] == ':';

        if (ranked && !(rank && rank[0] == argv[i][0]))
            continue;
        if (act(ranked ? argv[i] + 2 : argv[i]) < 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
