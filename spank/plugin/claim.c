#include "spank/plugin/claim.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spank/plugin/plugin.h"
#include "spank/plugin/rebind.h"

static bool claimed;
static __typeof__(getopt_long) *real_getopt_long;

/* One --profile may become two options; the second waits here for the next call. */
static struct profile_value split;
static int waiting_index = -1;

const char *const slurm_profile_words[] = {"none",   "all",     "energy", "task",
                                           "lustre", "network", NULL};

/* Slurm accepts any text that has one of its words in it; we take a word that begins with one. */
static bool is_slurms(const char *word)
{
    for (const char *const *series = slurm_profile_words; *series; series++) {
        if (strncasecmp(word, *series, strlen(*series)) == 0)
            return true;
    }
    return false;
}

void profile_value_split(const char *text, struct profile_value *value)
{
    struct mode mode = {0};

    *value = (struct profile_value){"", ""};
    for (text += strspn(text, ", +"); *text; text += strspn(text, ", +")) {
        int length = (int)strcspn(text, ", +");
        bool is_ours = mode_add_word(&mode, text, (size_t)length);
        size_t used = strlen(value->slurms);

        if (is_slurms(text))
            snprintf(value->slurms + used, sizeof value->slurms - used, "%s%.*s", used ? "," : "",
                     length, text);
        else if (!is_ours && !value->ours[0])
            snprintf(value->ours, sizeof value->ours, "%.*s", length, text);
        text += length;
    }
    if (mode.valid && !value->ours[0])
        mode_text(mode, value->ours);
}

static int index_of_ours(const struct option *options)
{
    int index = 0;

    while (options[index].name && strcmp(options[index].name, OPTION_NAME) != 0)
        index++;
    return options[index].name ? index : -1;
}

static int give(const struct option *options, int index, char *argument, int *index_out)
{
    optarg = argument;
    if (index_out)
        *index_out = index;
    return options[index].val;
}

static int wrapped_getopt_long(int argc, char *const argv[], const char *letters,
                               const struct option *options, int *index_out)
{
    int index = waiting_index;
    int result;

    waiting_index = -1;
    if (index >= 0)
        return give(options, index, split.slurms, index_out);
    result = real_getopt_long(argc, argv, letters, options, &index);
    if (index >= 0 && index_out)
        *index_out = index;
    if (index < 0 || result != options[index].val || !optarg
        || strcmp(options[index].name, "profile") != 0 || index_of_ours(options) < 0)
        return result;
    profile_value_split(optarg, &split);
    if (!split.ours[0])
        return result;
    waiting_index = split.slurms[0] ? index : -1;
    return give(options, index_of_ours(options), split.ours, index_out);
}

/* Slurm itself exports "None" to a job whose series are off, whatever our mode there is. */
void claim_profile_variable(const char *variable)
{
    const char *text = getenv(variable);
    struct profile_value value;

    if (!text || strcmp(text, "None") == 0)
        return;
    profile_value_split(text, &value);
    if (!value.ours[0])
        return;
    setenv(JOB_OPTION_VARIABLE, value.ours, 1);
    if (value.slurms[0])
        setenv(variable, value.slurms, 1);
    else
        unsetenv(variable);
}

void claim_profile_option(void)
{
    real_getopt_long = getopt_long;
    claimed = rebind("getopt_long", (void *)wrapped_getopt_long);
}

/* Slurm unloads its plugins before it exits. */
__attribute__((destructor)) static void release_claim(void)
{
    if (claimed)
        rebind("getopt_long", (void *)real_getopt_long);
}
