/* In sbatch, salloc and srun: takes the option, and prints the report where no batch step will. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/child.h"
#include "common/base/clock.h"
#include "common/base/content.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/inject/injection.h"
#include "spank/plugin/claim.h"
#include "spank/plugin/plugin.h"

#define REPORT_MS_MAX 65000 /* the helper keeps to the site's much shorter wait */
#define COMMAND_LINE_BYTES_MAX (4 << 20)

static struct {
    pid_t pid;
    uint64_t enclosing_job; /* 0 outside a job */
    bool enclosing_job_reports;
    uint32_t job;
    uint32_t step;
    bool in_enclosing_job; /* the step is in that job, or in another of its components */
    bool job_outlasts;     /* so it is, or in a job that --jobid named */
    unsigned components;
    char first_mode[MODE_TEXT_BYTES];
    bool warned;
} client;

static uint64_t job_in_environment(void)
{
    uint64_t job = 0;

    text_to_number(getenv("SLURM_JOB_ID"), UINT32_MAX, &job);
    return job;
}

static bool in_sbatch(void)
{
    return spank_context() == S_CTX_ALLOCATOR && !strstr(program_invocation_short_name, "salloc");
}

static const char *profile_variable(void)
{
    if (spank_context() == S_CTX_LOCAL)
        return "SLURM_PROFILE";
    return in_sbatch() ? "SBATCH_PROFILE" : "SALLOC_PROFILE";
}

void client_init(void)
{
    const char *inherited = getenv(JOB_OPTION_VARIABLE);

    client.pid = getpid();
    client.enclosing_job = job_in_environment();
    if (spank_context() == S_CTX_LOCAL) {
        client.enclosing_job_reports =
            client.enclosing_job && inherited && mode_is_on(mode_parse(inherited));
    } else {
        /* A job that is submitted from a profiled one has not asked for it. */
        unsetenv(JOB_OPTION_VARIABLE);
        unsetenv(OPTION_VARIABLE);
    }
    if (plugin.claim_profile) {
        claim_profile_variable(profile_variable());
        claim_profile_option();
    }
}

/* All steps of a heterogeneous job get their mode from its script, which is the first component's.
 * sbatch has settled that one's options before it reads the next one's. */
static void check_component(void)
{
    char mode[MODE_TEXT_BYTES] = "";

    if (mode_is_on(plugin.mode))
        mode_text(plugin.mode, mode);
    if (client.components++ == 0)
        memcpy(client.first_mode, mode, sizeof mode);
    if (!in_sbatch() || client.warned || strcmp(mode, client.first_mode) == 0)
        return;
    client.warned = true;
    fprintf(stderr, "siteprof: --profile has no effect on a later component of a heterogeneous "
                    "job; the first one's holds for all\n");
}

void client_note_options(void)
{
    check_component();
    /* Slurm 22.05 writes a container's environment before any hook on the node has run. */
    if (getenv("SLURM_CONTAINER"))
        injection_remove(&own_environment);
}

static void describe_stdin(void)
{
    struct stat status;
    char hash[20];

    unsetenv(ENV_STDIN_HASH);
    if (!mode_is_on(plugin.mode) || fstat(STDIN_FILENO, &status) < 0 || !S_ISREG(status.st_mode)
        || status.st_size == 0)
        return;
    snprintf(hash, sizeof hash, "%" PRIx64, content_hash(STDIN_FILENO, &status));
    setenv(ENV_STDIN_HASH, hash, 1);
}

/* Returns 0 if the job has no such component. */
static uint32_t job_of_component(unsigned index)
{
    char name[64];
    char old_name[64];
    uint64_t job = 0;

    snprintf(name, sizeof name, "SLURM_JOB_ID_HET_GROUP_%u", index);
    snprintf(old_name, sizeof old_name, "SLURM_JOB_ID_PACK_GROUP_%u", index);
    text_to_number(getenv(name) ?: getenv(old_name), UINT32_MAX, &job);
    return (uint32_t)job;
}

static bool is_enclosing_job(uint32_t job)
{
    if (!client.enclosing_job)
        return false;
    for (unsigned i = 0; job_of_component(i); i++) {
        if (job_of_component(i) == job)
            return true;
    }
    return job == client.enclosing_job;
}

/* SPANK does not tell whether srun has made the job itself. */
static bool is_named_by_option(uint32_t job)
{
    struct buffer line = {0};
    const char *previous = "";
    char option[32];
    bool named = false;

    snprintf(option, sizeof option, "--jobid=%u", job);
    buffer_read_file(&line, "/proc/self/cmdline", COMMAND_LINE_BYTES_MAX, NULL);
    for (size_t at = 0; at < line.size && !named; at += strlen(previous) + 1) {
        const char *word = line.data + at;

        named =
            strcmp(word, strcmp(previous, "--jobid") == 0 ? strchr(option, '=') + 1 : option) == 0;
        previous = word;
    }
    buffer_release(&line);
    return named;
}

void client_note_step(spank_t spank)
{
    describe_stdin();
    if (spank_get_item(spank, S_JOB_ID, &client.job) != ESPANK_SUCCESS
        || spank_get_item(spank, S_JOB_STEPID, &client.step) != ESPANK_SUCCESS)
        client.job = 0;
    client.in_enclosing_job = is_enclosing_job(client.job);
    client.job_outlasts = client.in_enclosing_job || is_named_by_option(client.job);
    /* Of a heterogeneous job that srun made, Slurm names whichever component is launched first. */
    if (client.job && !client.enclosing_job && !client.job_outlasts)
        client.job = job_of_component(0) ?: client.job;
    if (client.job_outlasts)
        setenv(ENCLOSED_VARIABLE, "1", 1);
    else
        unsetenv(ENCLOSED_VARIABLE);
}

static void show_on_stderr(const char *line)
{
    fprintf(stderr, "%s\n", line);
}

static void print_report(void)
{
    struct arguments call = {0};
    struct buffer report = {0};
    struct buffer warning = {0};

    helper_begin_arguments(&call, "report");
    arguments_add(&call, "job=%u", client.job);
    arguments_add(&call, "uid=%u", getuid());
    arguments_add(&call, "partition=%s", getenv("SLURM_JOB_PARTITION") ?: "");
    if (spank_context() == S_CTX_LOCAL)
        arguments_add(&call, "%s=%u", client.job_outlasts ? "only_step" : "last_step", client.step);
    helper_run(&call, deadline_in(REPORT_MS_MAX), &report, &warning);
    relay_report(&report, show_on_stderr);
    relay_warning(&warning, show_on_stderr);
    buffer_release(&report);
    buffer_release(&warning);
}

void client_exit(void)
{
    /* salloc puts its job into its own environment; sbatch does not. */
    if (spank_context() == S_CTX_ALLOCATOR && job_in_environment() != client.enclosing_job)
        client.job = (uint32_t)job_in_environment();
    if (mode_is_on(plugin.mode) && client.job && client.pid == getpid()
        && !(client.enclosing_job_reports && client.in_enclosing_job))
        print_report();
}
