/* `siteprofd doctor`: the checks of a server. */
#ifndef SITEPROF_INGEST_DOCTOR_H
#define SITEPROF_INGEST_DOCTOR_H

#include "common/command/command.h"

/* The checks, for the help. */
struct command_word doctor_check_at(size_t index);

/* `chosen` names checks, and ends with NULL. Returns the exit status. */
int doctor_run(const char *config_path, char **chosen);

#endif
