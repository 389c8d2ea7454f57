/* Calls of siteprof-node, and showing what a child has to say. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "common/base/child.h"
#include "common/base/prefix.h"
#include "common/base/text.h"
#include "spank/plugin/plugin.h"

#define LINE_BYTES_MAX 1024

void helper_begin_arguments(struct arguments *arguments, const char *command)
{
    const char *node = getenv("SLURMD_NODENAME");

    arguments_add(arguments, "%s/" PREFIX_NODE_HELPER, plugin.prefix);
    arguments_add(arguments, "%s", command);
    arguments_add(arguments, "conf=%s", plugin.conf);
    arguments_add(arguments, "node=%s", node ? node : "");
}

char *const *helper_environment(void)
{
    static char slurm_conf[PATH_MAX];
    static char *const variables[] = {slurm_conf, NULL};
    const char *path = getenv("SLURM_CONF");

    snprintf(slurm_conf, sizeof slurm_conf, "SLURM_CONF=%s", path ? path : "");
    return path ? variables : NULL;
}

int helper_run(struct arguments *arguments, int64_t deadline, struct buffer *output,
               struct buffer *complaint)
{
    struct child_plan plan = {.argv = arguments->argv,
                              .envp = helper_environment(),
                              .fds = {-1, -1, -1, -1},
                              .own_group = true};
    int status = -1;

    if (!arguments->failed)
        status = child_run(plan, deadline, RELAYED_BYTES_MAX, output, complaint);
    if (status != 0 && complaint->size == 0) {
        char text[LINE_BYTES_MAX];

        snprintf(text, sizeof text, "siteprof: no profile: %.800s/" PREFIX_NODE_HELPER " %s",
                 plugin.prefix,
                 status < 0          ? "did not finish in time"
                 : WIFEXITED(status) ? "cannot be run"
                                     : "was killed");
        buffer_append(complaint, text, strlen(text));
    }
    arguments_release(arguments);
    return status;
}

static void relay_line(char **text, void (*show)(const char *line))
{
    char *line = strsep(text, "\n");

    text_make_printable(line, LINE_BYTES_MAX);
    show(line);
}

void relay_report(struct buffer *text, void (*show)(const char *line))
{
    char *rest = text->data;

    /* The job's last line may lack its end. */
    if (text->size > 0)
        show("");
    while (rest && *rest)
        relay_line(&rest, show);
}

void relay_warning(struct buffer *text, void (*show)(const char *line))
{
    char *rest = text->data;

    if (text->size > 0)
        relay_line(&rest, show);
}
