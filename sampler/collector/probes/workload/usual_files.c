#include "sampler/collector/probes/workload/usual_files.h"

#include <fcntl.h>

#include "common/base/clock.h"
#include "common/base/content.h"
#include "common/base/files.h"
#include "common/base/hash.h"

/* The hash is stored, and depends on their order. A new name begins a new series wherever a folder
 * has it. */
/* clang-format off */
static const char *const names[] = {
    /* VASP */
    "INCAR", "POSCAR", "KPOINTS", "POTCAR",
    /* OpenFOAM */
    "system/controlDict", "system/fvSchemes", "system/fvSolution", "system/blockMeshDict",
    "constant/polyMesh/points", "constant/transportProperties", "constant/physicalProperties",
    "constant/turbulenceProperties", "constant/momentumTransport",
    /* DL_POLY, FHI-aims, DFTB+ and ABACUS */
    "CONTROL", "CONFIG", "FIELD", "control.in", "geometry.in", "dftb_in.hsd", "INPUT", "STRU", "KPT",
    /* WRF, FMS, NEMO, GROMACS, FLASH, HPL and HPCG */
    "namelist.input", "input.nml", "namelist_cfg", "topol.tpr", "flash.par", "HPL.dat", "hpcg.dat",
    /* Programs of the users' own */
    "input", "input.dat", "input.txt", "input.in", "input.json", "input.yaml", "params.in",
    "params.txt", "config.ini", "config.json", "config.toml", "config.yaml",
};
/* clang-format on */

uint64_t usual_files_hash(int folder_fd, uint64_t start_ns)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        int fd = openat(folder_fd, names[i], O_PATH | O_CLOEXEC);
        struct stat status;

        if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode)
            && timespec_ns(status.st_mtim) <= start_ns)
            hash = hash_number(hash_text(hash, names[i]), content_hash(fd, &status));
        close_if_open(fd);
    }
    return hash;
}
