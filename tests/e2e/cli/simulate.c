/* Writes a simulated upload of job 7, step 0, to stdout: two uneven ranks of a program "heat".
 * With --framed its length comes first, as `siteprof report --local-uploads` reads it. */
#include <endian.h>
#include <string.h>
#include <unistd.h>

#include "common/base/files.h"
#include "tests/support/simulated.h"

int main(int argc, char **argv)
{
    struct simulated *sim = simulated_create(7, 0, "n1");
    struct buffer bytes = {0};
    uint32_t length;

    for (uint32_t rank = 0; rank < 2; rank++) {
        ProfileProcess *process = simulated_rank(sim, "heat", "0", rank, 2);

        simulated_cpu(sim, process, 0, "main > relax", rank ? 1 : 4);
        simulated_cpu(sim, process, 0, "main > MPI_Barrier@libmpi.so.40", rank ? 3 : 0);
    }
    if (upload_encode(simulated_upload(sim), &bytes, NULL) < 0)
        return 1;
    length = htole32(bytes.size);
    if (argc > 1 && strcmp(argv[1], "--framed") == 0
        && write_all(STDOUT_FILENO, &length, sizeof length) < 0)
        return 1;
    return write_all(STDOUT_FILENO, bytes.data, bytes.size) < 0;
}
