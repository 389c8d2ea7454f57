/* Checks of the plugin, made through Slurm's own commands, which load it as slurmd does. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/doctor/doctor.h"
#include "common/base/prefix.h"

#define RELEASE_BYTES 16

/* Empty if the controller does not answer. */
static const char *controllers_config(void)
{
    static struct answer config;

    if (!config.output.data)
        config = doctor_ask((char *[]){"scontrol", "show", "config", NULL});
    return config.output.data;
}

/* Root, unless the controller says otherwise, in a line like "SlurmdUser = root(0)". */
uid_t doctor_slurmd_uid(void)
{
    const char *line = strstr(controllers_config(), "\nSlurmdUser ");
    const char *number = line ? strchr(line, '(') : NULL;

    return number ? (uid_t)strtoul(number + 1, NULL, 10) : 0;
}

/* Finds "22.05" in an answer like "slurm 22.05.8". A failure's words are what was found. */
static bool ask_release(char *argv[], char release[RELEASE_BYTES], struct diagnosis *diagnosis)
{
    struct answer answer = doctor_ask(argv);
    const char *digits = strpbrk(answer.output.data, "0123456789");
    bool known = answer.succeeded && digits;

    if (known)
        snprintf(release, RELEASE_BYTES, "%.5s", digits);
    else
        diagnose(diagnosis, VERDICT_FAILED, "cannot run %s%s%s", argv[0],
                 answer.complaint.size > 0 ? ": " : "", answer.complaint.data);
    answer_release(&answer);
    return known;
}

enum verdict check_slurm(struct diagnosis *diagnosis)
{
    char helper[PATH_MAX];
    char running[RELEASE_BYTES];
    char built[RELEASE_BYTES];

    error_set(&diagnosis->cure, "put Slurm's commands on the PATH, and see that they work");
    if (!ask_release((char *[]){"sinfo", "--version", NULL}, running, diagnosis))
        return VERDICT_FAILED;
    error_set(&diagnosis->cure,
              "install the siteprof-slurm that was built for Slurm %s, or build against it "
              "(make SLURM_PREFIX=DIR)",
              running);
    prefix_path(helper, PREFIX_NODE_HELPER);
    if (!ask_release((char *[]){helper, "slurm-release", NULL}, built, diagnosis))
        return VERDICT_FAILED;
    if (strcmp(built, running) != 0)
        return diagnose(diagnosis, VERDICT_FAILED, "the plugin is for Slurm %s, and this is %s",
                        built, running);
    return diagnose(diagnosis, VERDICT_OK, "the plugin was built for this Slurm, %s", running);
}

static enum verdict diagnose_loading(struct diagnosis *diagnosis)
{
    struct answer help = doctor_ask((char *[]){"sbatch", "--help", NULL});
    bool loaded = strstr(help.output.data, "--siteprof=");
    char plugin[PATH_MAX];

    error_set(&diagnosis->cure, "put \"optional %s\" in %s", prefix_path(plugin, PREFIX_PLUGIN),
              !loaded && strstr(controllers_config(), "enable_configless")
                  ? "the controller's plugstack.conf itself, as configless nodes get no file that "
                    "it includes by a pattern, and run `scontrol reconfigure`"
                  : "plugstack.conf, and restart slurmd");
    if (loaded)
        diagnose(diagnosis, VERDICT_OK, "Slurm loads it");
    else
        diagnose(diagnosis, VERDICT_FAILED, "Slurm does not load it%s%s",
                 help.complaint.size > 0 ? ": " : "", help.complaint.data);
    answer_release(&help);
    return loaded ? VERDICT_OK : VERDICT_FAILED;
}

enum verdict check_plugin(struct diagnosis *diagnosis)
{
    enum verdict verdict = diagnose_loading(diagnosis);

    if (verdict != VERDICT_OK || diagnosis->config->enabled)
        return verdict;
    error_set(&diagnosis->cure, "remove \"enabled = no\" from %s", diagnosis->config->path);
    return diagnose(diagnosis, VERDICT_WARNING, "Slurm loads it, but profiling is switched off");
}

/* sbatch reads its options in order, so it gets to --version only if it takes the first. */
enum verdict check_option(struct diagnosis *diagnosis)
{
    struct answer answer;

    if (diagnose_loading(diagnosis) != VERDICT_OK)
        return diagnose(diagnosis, VERDICT_SKIPPED, "needs plugin");
    answer = doctor_ask((char *[]){"sbatch", "--profile=lite", "--version", NULL});
    answer_release(&answer);
    if (answer.succeeded)
        return diagnose(diagnosis, VERDICT_OK, "sbatch takes --profile=lite");
    error_set(&diagnosis->cure, "remove claim_profile=no from plugstack.conf; if it is not there, "
                                "have users say --siteprof=lite");
    return diagnose(diagnosis, VERDICT_WARNING, "sbatch refuses --profile=lite");
}
