/* The subcommands of `siteprof`, and what they share. */
#ifndef SITEPROF_CLI_CLI_H
#define SITEPROF_CLI_CLI_H

#include <stdio.h>

#include "common/base/error.h"

#define KEEP_GOING (-1) /* in place of an exit status */

/* Each gets the arguments from its own name on, and returns the exit status. */
int command_report(int argc, char **argv);
int command_question(int argc, char **argv);
int command_jobs(int argc, char **argv);
int command_stacks(int argc, char **argv);
int command_annotate(int argc, char **argv);
int command_export(int argc, char **argv);
int command_rank_order(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_regressions(int argc, char **argv);
int command_site_events(int argc, char **argv);
int command_acknowledge(int argc, char **argv);
int command_login(int argc, char **argv);
int command_run(int argc, char **argv);

/* Prints the text report of a `siteprof run` folder. */
int report_print_folder(const char *folder, FILE *out, struct error *err);

/* Prints "siteprof: ..." as one line on stderr. Returns EXIT_FAILURE. */
int cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Likewise, and points to the help of `command`. Returns EXIT_USAGE. */
int cli_refuse(const char *command, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For the '?' or ':' of a getopt_long() whose short options begin with ':'. Returns EXIT_USAGE. */
int cli_refuse_option(int option, char **argv);

/* Executes another program of the prefix, whose path overwrites `argv[0]`. Returns if it cannot. */
int cli_become(const char *relative_path, char **argv);

/* Returns the exit status of a command that has printed its answer: a full disk is a failure. */
int cli_finish_output(void);

/* Returns the exit status. */
int cli_print_help(const char *help);

#endif
