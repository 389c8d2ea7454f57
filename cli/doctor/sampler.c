/* Checks of both ways to sample and of the counters, by profiling half a second of awk's work. Root
 * does so as nobody, since it can read files and counters that a job cannot. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/report/reading.h"
#include "cli/doctor/doctor.h"
#include "common/base/prefix.h"
#include "common/inject/sampling.h"

#define NOBODY 65534
#define CURE_FOR_PERF_EVENTS "sysctl kernel.perf_event_paranoid=2"

#define SPIN_IN_AWK                                                                                \
    "BEGIN { f = \"/proc/self/schedstat\"; while ((getline < f) > 0 && $1 < 5e8) close(f) }"

/* $0 is the CLI, and $1 the mode. */
#define TRIAL_SCRIPT                                                                               \
    "cd / && folder=$(mktemp -d /tmp/siteprof-doctor.XXXXXX) || exit\n"                            \
    "\"$0\" run --profile=\"$1\" -o \"$folder\" -- awk '" SPIN_IN_AWK "'\n"                        \
    "\"$0\" report \"$folder\" --json\n"                                                           \
    "rm -rf \"$folder\"\n"

struct trial {
    const char *mode;
    bool made;
    json_t *report;
    struct error complaint;
};

static struct trial usual = {.mode = "lite"};
static struct trial from_outside = {.mode = "outside"};

/* Root's environment may hold secrets, and other processes of nobody could read it. */
static void make_trial(struct trial *trial, const struct config *config)
{
    struct account nobody = {.uid = NOBODY, .gid = NOBODY};
    char path[PATH_MAX];
    char conf[sizeof "SITEPROF_CONF=" + PATH_MAX];
    char *argv[] = {"/bin/sh", "-c", TRIAL_SCRIPT, path, (char *)trial->mode, NULL};
    char *envp[] = {"PATH=/usr/bin:/bin", conf, NULL};
    struct answer answer;
    const char *words;

    snprintf(conf, sizeof conf, "SITEPROF_CONF=%s", realpath(config->path, path) ?: config->path);
    prefix_path(path, PREFIX_CLI);
    answer = doctor_ask_as(argv, envp, geteuid() == 0 ? &nobody : NULL);
    words = answer.complaint.data;
    trial->made = true;
    trial->report = json_loads(answer.output.data, 0, NULL);
    error_set(&trial->complaint, "%s", *words && *words != '=' ? words : "no sample was taken");
    answer_release(&answer);
}

/* Returns the trial's run, or NULL if nothing was sampled. */
static const json_t *sampled_run(struct trial *trial, const struct diagnosis *diagnosis)
{
    const json_t *run;

    if (!trial->made)
        make_trial(trial, diagnosis->config);
    run = json_array_get(value_at(trial->report, "runs"), 0);
    return count_at(value_at(run, "quality"), "samples") > 0 ? run : NULL;
}

static bool was_forbidden(const struct trial *trial)
{
    return *text_at(json_array_get(value_at(trial->report, "not_sampled"), 0), "cure");
}

enum verdict check_sampler(struct diagnosis *diagnosis)
{
    const json_t *run = sampled_run(&usual, diagnosis);

    if (!run) {
        error_set(&diagnosis->cure, "%s",
                  was_forbidden(&usual) ? CURE_FOR_PERF_EVENTS
                                        : "install siteprof again, so that every user can read it "
                                          "and its config, in a path with no space or colon");
        return diagnose(diagnosis, VERDICT_FAILED, "a trial got no profile: %s",
                        usual.complaint.text);
    }
    if (sampling_is_outside_alone(diagnosis->config->sampling, mode_of(MODE_LITE)))
        return diagnose(diagnosis, VERDICT_OK,
                        "an ordinary user's program gets a profile, from outside");
    if (!sampling_timers_may_interrupt())
        return diagnose(diagnosis, VERDICT_OK, "an ordinary user's program gets a profile");
    error_set(&diagnosis->cure, "set \"sampling = auto\"");
    return diagnose(diagnosis, VERDICT_WARNING,
                    "on this kernel a sample can cut a program's wait short");
}

enum verdict check_outside(struct diagnosis *diagnosis)
{
    if (sampled_run(&from_outside, diagnosis))
        return diagnose(diagnosis, VERDICT_OK, "perf events sample what the sampler cannot enter");
    if (!was_forbidden(&from_outside))
        return diagnose(diagnosis, VERDICT_SKIPPED, "needs sampler");
    error_set(&diagnosis->cure, CURE_FOR_PERF_EVENTS);
    return diagnose(
        diagnosis, VERDICT_WARNING,
        "users may not open perf events, so static programs and containers are not sampled");
}

enum verdict check_counters(struct diagnosis *diagnosis)
{
    static const struct {
        const char *reason;
        const char *found;
        const char *cure;
    } obstacles[] = {
        {"no_pmu", "this node has none",
         "give a virtual machine a PMU, or set \"counters = none\"; all else works without"},
        {"forbidden", "users may not read them", CURE_FOR_PERF_EVENTS},
        {"no_papi", "PAPI is missing or does not start",
         "install the release of PAPI that siteprof was built with"},
        {"no_events", "PAPI offers none of the events on this CPU",
         "set counters to events that papi_avail lists, or build with a newer PAPI"},
    };
    const json_t *run = sampled_run(&usual, diagnosis);
    const char *reason = json_string_value(value_at(run, "no_counters"));

    if (!run)
        return diagnose(diagnosis, VERDICT_SKIPPED, "needs sampler");
    if (!reason)
        return diagnose(diagnosis, VERDICT_OK, "PAPI counts");
    if (strcmp(reason, "turned_off") == 0)
        return diagnose(diagnosis, VERDICT_SKIPPED, "turned off");
    for (size_t i = 0; i < sizeof obstacles / sizeof *obstacles; i++) {
        if (strcmp(reason, obstacles[i].reason) == 0) {
            error_set(&diagnosis->cure, "%s", obstacles[i].cure);
            return diagnose(diagnosis, VERDICT_WARNING, "%s", obstacles[i].found);
        }
    }
    error_set(&diagnosis->cure, "try again when the node is less busy, and see that papi_avail "
                                "works for an ordinary user");
    return diagnose(diagnosis, VERDICT_WARNING, "the trial got none (%s)", reason);
}
