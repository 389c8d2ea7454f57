/* The hooks that Slurm calls, the option, and the arguments in plugstack.conf:
 *
 *     optional PREFIX/lib/siteprof/spank_siteprof.so [conf=FILE] [default=MODE] [claim_profile=no]
 *                                                    [prefix=DIR] */
#include "spank/plugin/plugin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/site/config.h"

#define EPILOG_MS_MAX 4000

SPANK_PLUGIN(siteprof, 1)

struct plugin plugin;

static int take_option(int value, const char *text, int remote)
{
    struct mode mode = mode_parse(text ? text : "");

    (void)value;
    if (mode.valid) {
        plugin.mode = mode;
        return 0;
    }
    if (remote)
        return 0;
    slurm_error("siteprof: unknown mode '%s': use " MODE_CHOICES "%s", text ? text : "",
                plugin.claim_profile
                    ? " (--profile also takes Slurm's all, energy, task, lustre and network)"
                    : "");
    return -1;
}

/* The plugin lies three names below the prefix. Links are kept, as the site wrote them. */
static void find_prefix(void)
{
    Dl_info info;

    if (!dladdr(&plugin, &info) || !info.dli_fname)
        return;
    snprintf(plugin.prefix, sizeof plugin.prefix, "%s", info.dli_fname);
    for (int i = 0; i < 3 && strrchr(plugin.prefix, '/'); i++)
        *strrchr(plugin.prefix, '/') = '\0';
}

static bool read_default_mode(const char *argument)
{
    const char *name = argument + strlen("default=");

    plugin.default_mode = mode_parse(name);
    return plugin.default_mode.valid;
}

static bool read_argument(const char *argument)
{
    if (text_starts_with(argument, "conf="))
        snprintf(plugin.conf, sizeof plugin.conf, "%s", argument + strlen("conf="));
    else if (text_starts_with(argument, "prefix="))
        snprintf(plugin.prefix, sizeof plugin.prefix, "%s", argument + strlen("prefix="));
    else if (text_starts_with(argument, "default="))
        return read_default_mode(argument);
    else if (strcmp(argument, "claim_profile=no") == 0)
        plugin.claim_profile = false;
    else
        return strcmp(argument, "claim_profile=yes") == 0;
    return true;
}

static void read_arguments(int count, char **arguments)
{
    snprintf(plugin.conf, sizeof plugin.conf, CONFIG_DEFAULT_PATH);
    plugin.claim_profile = true;
    find_prefix();
    for (int i = 0; i < count; i++) {
        if (!read_argument(arguments[i]) && spank_context() == S_CTX_SLURMD)
            slurm_error("siteprof: plugstack.conf has an unknown argument, %s", arguments[i]);
    }
}

static bool in_client(void)
{
    return spank_context() == S_CTX_LOCAL || spank_context() == S_CTX_ALLOCATOR;
}

int slurm_spank_init(spank_t spank, int count, char **arguments)
{
    static struct spank_option option = {
        .name = OPTION_NAME,
        .arginfo = "MODE",
        .usage = "profile the job and report where its time went: " MODE_CHOICES,
        .has_arg = 1,
        .cb = take_option,
    };

    read_arguments(count, arguments);
    if (spank_context() != S_CTX_SLURMD && spank_option_register(spank, &option) == ESPANK_SUCCESS
        && in_client())
        client_init();
    return ESPANK_SUCCESS;
}

#define REMOTE_HOOK(name, work)                                                                    \
    int name(spank_t spank, int count, char **arguments)                                           \
    {                                                                                              \
        (void)count;                                                                               \
        (void)arguments;                                                                           \
        if (spank_context() == S_CTX_REMOTE)                                                       \
            work(spank);                                                                           \
        return ESPANK_SUCCESS;                                                                     \
    }

REMOTE_HOOK(slurm_spank_task_init, step_enter_task)
REMOTE_HOOK(slurm_spank_task_post_fork, step_task_forked)
REMOTE_HOOK(slurm_spank_task_exit, step_task_ended)

int slurm_spank_init_post_opt(spank_t spank, int count, char **arguments)
{
    (void)count;
    (void)arguments;
    if (spank_context() == S_CTX_REMOTE)
        step_begin(spank);
    else if (in_client())
        client_note_options();
    return ESPANK_SUCCESS;
}

int slurm_spank_local_user_init(spank_t spank, int count, char **arguments)
{
    (void)count;
    (void)arguments;
    client_note_step(spank);
    return ESPANK_SUCCESS;
}

int slurm_spank_exit(spank_t spank, int count, char **arguments)
{
    (void)count;
    (void)arguments;
    if (spank_context() == S_CTX_REMOTE)
        step_end(spank);
    else if (in_client())
        client_exit();
    return ESPANK_SUCCESS;
}

/* On each of a job's nodes, after its last step: sends what its steps only spooled. */
int slurm_spank_job_epilog(spank_t spank, int count, char **arguments)
{
    struct arguments call = {0};
    struct buffer output = {0};
    struct buffer complaint = {0};

    (void)spank;
    read_arguments(count, arguments);
    if (!getenv("SPANK_" OPTION_VARIABLE) && !mode_is_on(plugin.default_mode))
        return ESPANK_SUCCESS;
    helper_begin_arguments(&call, "epilog");
    helper_run(&call, deadline_in(EPILOG_MS_MAX), &output, &complaint);
    buffer_release(&output);
    buffer_release(&complaint);
    return ESPANK_SUCCESS;
}
