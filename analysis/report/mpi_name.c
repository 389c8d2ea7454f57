#include "analysis/report/mpi_name.h"

#include <fnmatch.h>

#include "common/base/text.h"

const char *mpi_name(const char *path)
{
    static const struct {
        const char *pattern;
        const char *name;
    } makers[] = {
        {"*/libmpi.so.[24]0*", "Open MPI"},
        {"*/libmpi_cray*", MPI_NAME_CRAY},
        {"*/libmpi_gnu*", MPI_NAME_CRAY},
        {"*/libmpi_intel*", MPI_NAME_CRAY},
        {"*mvapich*", "MVAPICH"},
        {"*/libmpich*", "MPICH"},
        {"*/intel/*mpi/*", "Intel MPI"},
        {"*openmpi*", "Open MPI"},
        {"*mpich*", "MPICH"},
    };

    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++) {
        if (fnmatch(makers[i].pattern, path, FNM_CASEFOLD) == 0)
            return makers[i].name;
    }
    return text_file_name(path);
}
