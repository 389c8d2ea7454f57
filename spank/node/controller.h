/* Asks slurmctld about a job that is ending. Only one node of a job ever does. */
#ifndef SITEPROF_SPANK_NODE_CONTROLLER_H
#define SITEPROF_SPANK_NODE_CONTROLLER_H

#include <stdint.h>

#include "spank/node/job_status.h"

/* Takes 1.5 s at most. With no answer, nothing is known. */
struct job_status controller_ask(uint32_t job);

/* Takes a third of that, if the script succeeded. */
struct job_status controller_ask_after_script(uint32_t job, int wait_status);

/* The major release that this program, and with it the plugin, was built for, as in "22.05". */
const char *controller_release(void);

#endif
