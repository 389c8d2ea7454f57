/* Checks of the sampler and the counters, by profiling half a second of awk's work. Root does
 * so as nobody, since it can read files and counters that a job cannot. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/report/reading.h"
#include "cli/doctor/doctor.h"
#include "common/base/prefix.h"

#define NOBODY 65534

#define SPIN_IN_AWK                                                                                \
    "BEGIN { f = \"/proc/self/schedstat\"; while ((getline < f) > 0 && $1 < 5e8) close(f) }"

/* $0 is the CLI. */
#define TRIAL_SCRIPT                                                                               \
    "cd / && folder=$(mktemp -d /tmp/siteprof-doctor.XXXXXX) || exit\n"                            \
    "\"$0\" run -o \"$folder\" -- awk '" SPIN_IN_AWK "'\n"                                         \
    "\"$0\" report \"$folder\" --json\n"                                                           \
    "rm -rf \"$folder\"\n"

static struct {
    bool made;
    json_t *report;
    struct error complaint;
} trial;

/* Root's environment may hold secrets, and other processes of nobody could read it. */
static void make_trial(const struct config *config)
{
    struct account nobody = {.uid = NOBODY, .gid = NOBODY};
    char path[PATH_MAX];
    char conf[sizeof "SITEPROF_CONF=" + PATH_MAX];
    char *argv[] = {"/bin/sh", "-c", TRIAL_SCRIPT, path, NULL};
    char *envp[] = {"PATH=/usr/bin:/bin", conf, NULL};
    struct answer answer;
    const char *words;

    snprintf(conf, sizeof conf, "SITEPROF_CONF=%s", realpath(config->path, path) ?: config->path);
    prefix_path(path, PREFIX_CLI);
    answer = doctor_ask_as(argv, envp, geteuid() == 0 ? &nobody : NULL);
    words = answer.complaint.data;
    trial.made = true;
    trial.report = json_loads(answer.output.data, 0, NULL);
    error_set(&trial.complaint, "%s", *words && *words != '=' ? words : "no sample was taken");
    answer_release(&answer);
}

/* Returns the trial's run, or NULL if nothing was sampled. */
static const json_t *sampled_run(const struct diagnosis *diagnosis)
{
    const json_t *run;

    if (!trial.made)
        make_trial(diagnosis->config);
    run = json_array_get(value_at(trial.report, "runs"), 0);
    return json_array_size(value_at(run, "functions")) > 0 ? run : NULL;
}

enum verdict check_sampler(struct diagnosis *diagnosis)
{
    if (sampled_run(diagnosis))
        return diagnose(diagnosis, VERDICT_OK, "an ordinary user's program gets a profile");
    error_set(&diagnosis->cure, "install siteprof again, so that every user can read it and its "
                                "config, in a path with no space or colon");
    return diagnose(diagnosis, VERDICT_FAILED, "a trial got no profile: %s", trial.complaint.text);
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
        {"forbidden", "users may not read them", "sysctl kernel.perf_event_paranoid=2"},
        {"no_papi", "PAPI is missing or does not start",
         "install the release of PAPI that siteprof was built with"},
        {"no_events", "PAPI offers none of the events on this CPU",
         "set counters to events that papi_avail lists, or build with a newer PAPI"},
    };
    const json_t *run = sampled_run(diagnosis);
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
