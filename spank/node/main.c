#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include "common/inject/arguments.h"
#include "common/inject/step_folder.h"
#include "spank/node/controller.h"
#include "spank/node/node.h"

/* What the plugin asks for. Their arguments are NAME=VALUE, and no person types them. */
static const struct plugin_command {
    const char *name;
    int (*run)(struct node *node, struct error *err);
    const char *on_failure;
} commands[] = {
    {"begin", command_begin, "not profiled: "},
    {"watch", command_watch, ""},
    {"end", command_end, ""},
    {"report", command_report, ""},
    {"epilog", command_epilog, ""},
};

static int run(const struct plugin_command *command, char **argv)
{
    struct node node = {.argv = argv};
    struct error err = {""};
    int result = node_open(&node, argument_text(argv, "conf"), argument_text(argv, "node"), &err);

    if (result == 0) {
        result = command->run(&node, &err);
    } else if (command->run == command_end && argument_text(argv, "folder")[0]) {
        /* The config broke while the step ran, and its agent was killed too. */
        step_folder_remove(argument_text(argv, "folder"));
    }
    if (result < 0) {
        fprintf(stderr, "siteprof: %s%s\n", command->on_failure, err.text);
        if (command->run == command_watch)
            syslog(LOG_WARNING, "job %s: %s", argument_text(argv, "job"), err.text);
    }
    config_destroy(node.config);
    return result < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    umask(022);
    openlog("siteprof", 0, LOG_DAEMON);
    if (argc > 1 && strcmp(argv[1], "flush") == 0)
        return command_flush(argc - 1, argv + 1);
    if (argc > 1 && strcmp(argv[1], "slurm-release") == 0)
        return puts(controller_release()) < 0;
    for (size_t i = 0; argc > 1 && i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(argv[1], commands[i].name) == 0 && chdir("/") == 0)
            return run(&commands[i], argv + 2);
    }
    fputs("siteprof-node is started by the Slurm plugin and by `siteprof`\n", stderr);
    return EXIT_FAILURE;
}
