/* Describes communicators in the trace, so that its reader can tell which of the ranks' handles are
 * one communicator. No rank asks another. */
#ifndef SITEPROF_SAMPLER_FULL_TRACE_COMMS_H
#define SITEPROF_SAMPLER_FULL_TRACE_COMMS_H

#include "sampler/full/mpi_handles.h"

/* The number by which the thread's records name the communicator, which is described at its first
 * use. 0 if MPI cannot be asked about it. */
uint32_t trace_comm(const struct passage *passage, mpi_word handle);

#endif
