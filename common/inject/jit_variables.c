#include "common/inject/jit_variables.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/inject/task_log.h"

#define JAVA_OPTIONS "-XX:+PreserveFramePointer"

struct addition {
    const struct task_environment *environment;
    char names[128]; /* for ENV_JIT */
};

static const char *get(const struct task_environment *environment, const char *name)
{
    return environment_find(environment->list(environment->context), name);
}

static void add(struct addition *addition, const char *name, const char *value)
{
    size_t used = strlen(addition->names);

    addition->environment->set(addition->environment->context, name, value);
    snprintf(addition->names + used, sizeof addition->names - used, "%s%s", used ? "," : "", name);
}

/* Ours go first, since a later option wins. None is added to options that mention `subject`. */
static bool add_options(struct addition *addition, const char *name, const char *ours,
                        const char *subject)
{
    const char *theirs = get(addition->environment, name) ?: "";
    char *value;

    if (strstr(theirs, subject) || asprintf(&value, "%s%s%s", ours, *theirs ? " " : "", theirs) < 0)
        return false;
    add(addition, name, value);
    free(value);
    return true;
}

/* Without a compiler there is nothing to name, and some releases refuse to start with both. */
static void add_for_node(struct addition *addition, const char *segments)
{
    char mark[PATH_MAX];

    if (strstr(get(addition->environment, "NODE_OPTIONS") ?: "", "--jitless")
        || !add_options(addition, "NODE_OPTIONS", JIT_NODE_OPTIONS, "--perf"))
        return;
    snprintf(mark, sizeof mark, "%s/" JIT_NODE_MARK, segments);
    mknod(mark, S_IFREG | 0600, 0);
}

/* A user who has asked for jitdumps finds them where they always were. */
static void add_for_julia(struct addition *addition, const char *segments)
{
    char folder[PATH_MAX];

    if (get(addition->environment, ENV_JIT_DUMPS))
        return;
    add(addition, ENV_JIT_DUMPS, "1");
    snprintf(folder, sizeof folder, "%s/" JIT_DUMP_FOLDER, segments);
    if (!get(addition->environment, ENV_JIT_DUMP_FOLDER))
        add(addition, ENV_JIT_DUMP_FOLDER, folder);
}

void jit_variables_add(const struct task_environment *environment, const char *segments,
                       bool sees_segments)
{
    struct addition addition = {environment, ""};

    add_options(&addition, "JAVA_TOOL_OPTIONS", JAVA_OPTIONS, "PreserveFramePointer");
    add_for_node(&addition, segments);
    if (sees_segments)
        add_for_julia(&addition, segments);
    if (addition.names[0])
        environment->set(environment->context, ENV_JIT, addition.names);
}

/* A script may since have put its own options before or after ours. */
static void remove_options(const struct task_environment *environment, const char *name,
                           const char *ours)
{
    const char *options = get(environment, name) ?: "";
    const char *found = strstr(options, ours);
    const char *rest;
    char *value;

    if (!found || !environment_list_has(get(environment, ENV_JIT), name))
        return;
    rest = found + strlen(ours);
    if (asprintf(&value, "%.*s%s", (int)(found - options), options, rest + (*rest == ' ')) < 0)
        return;
    environment->set(environment->context, name, *value ? value : NULL);
    free(value);
}

/* Unless a script has since given it another value. */
static void remove_value(const struct task_environment *environment, const char *name,
                         const char *pattern)
{
    if (environment_list_has(get(environment, ENV_JIT), name)
        && fnmatch(pattern, get(environment, name) ?: "", 0) == 0)
        environment->set(environment->context, name, NULL);
}

void jit_variables_remove(const struct task_environment *environment)
{
    if (!get(environment, ENV_JIT))
        return;
    remove_options(environment, "JAVA_TOOL_OPTIONS", JAVA_OPTIONS);
    remove_options(environment, "NODE_OPTIONS", JIT_NODE_OPTIONS);
    remove_value(environment, ENV_JIT_DUMPS, "1");
    remove_value(environment, ENV_JIT_DUMP_FOLDER, "*/" STEP_SEGMENTS "/" JIT_DUMP_FOLDER);
    environment->set(environment->context, ENV_JIT, NULL);
}
