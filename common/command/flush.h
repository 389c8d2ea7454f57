/* The row of `siteprof flush`, which siteprof lists and siteprof-node carries out. */
#ifndef SITEPROF_COMMON_COMMAND_FLUSH_H
#define SITEPROF_COMMON_COMMAND_FLUSH_H

#include "common/command/command.h"

struct flush_request {
    const char *node;
    bool rejected;
};

/* Its `run` hands the command line to siteprof-node. */
extern const struct command flush_command;

/* Reads the arguments from the word "flush" on. Returns KEEP_GOING or an exit status. */
int flush_parse(int argc, char **argv, struct flush_request *request);

#endif
