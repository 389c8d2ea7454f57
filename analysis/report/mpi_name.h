/* Whose MPI a library is. */
#ifndef SITEPROF_ANALYSIS_REPORT_MPI_NAME_H
#define SITEPROF_ANALYSIS_REPORT_MPI_NAME_H

#define MPI_NAME_CRAY "Cray MPICH"

/* Such as "Open MPI", or else the name of the file. */
const char *mpi_name(const char *path);

#endif
