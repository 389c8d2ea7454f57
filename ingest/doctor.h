/* `siteprofd doctor`: the checks of a server. */
#ifndef SITEPROF_INGEST_DOCTOR_H
#define SITEPROF_INGEST_DOCTOR_H

/* `chosen` names checks, and ends with NULL. Returns the exit status. */
int doctor_run(const char *config_path, char **chosen);

#endif
