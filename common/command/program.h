/* The ways in which a command ends. Each returns the exit status. */
#ifndef SITEPROF_COMMON_COMMAND_PROGRAM_H
#define SITEPROF_COMMON_COMMAND_PROGRAM_H

/* Prints "PROGRAM: ..." as one printable line on stderr, and returns EXIT_FAILURE. */
int program_fail(const char *program, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For a command that has printed its answer: a full disk is a failure. */
int program_finish_output(const char *program);

int program_print_version(const char *program);

/* Executes another program of the prefix, whose path overwrites `argv[0]`. Returns if it cannot. */
int program_become(const char *program, const char *relative_path, char **argv);

#endif
