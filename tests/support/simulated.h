/* Builds simulated node profiles for tests. It aborts when memory runs out.
 *
 * A stack is written outermost first, as "main > solve > MPI_Send@libmpi.so.40". A frame with no
 * library is in the program, one whose name has "+0x" is unnamed, and "CUT" is the mark of a cut.
 * The stack "" is time at no known place. A frame whose file ends in ".py" is a function of
 * Python's, and one in SIMULATED_IMPORTER imports. */
#ifndef SITEPROF_TESTS_SUPPORT_SIMULATED_H
#define SITEPROF_TESTS_SUPPORT_SIMULATED_H

#include <stdbool.h>

#include "common/base/arena.h"
#include "common/format/profile.h"

#define SIMULATED_START_US 1700000000000000ULL
#define SIMULATED_RATE_HZ 100
#define SIMULATED_IMPORTER "/lib/python3.12/importlib/_bootstrap.py"

/* Tests may set any field of the two messages. Texts are not copied, and must outlive it. */
struct simulated {
    Upload upload;
    NodeProfile profile;
    struct buffer encoded;
    struct arena arena;
};

/* The final upload of a one-node step of user "ada" (uid 1000) on the cluster "sim". */
struct simulated *simulated_create(uint32_t job_id, uint32_t step_id, const char *node);
void simulated_destroy(struct simulated *sim);

/* A task that exited with 0. It lives as long as the time that its busiest thread is given. */
ProfileProcess *simulated_process(struct simulated *sim, const char *program);
ProfileProcess *simulated_rank(struct simulated *sim, const char *program, const char *launch,
                               uint32_t rank, uint32_t ranks);

/* Makes it a Python whose frames were read. */
void simulated_python(struct simulated *sim, ProfileProcess *process, const char *version);

/* Installs it for the stacks that follow, in any folder called site-packages. */
void simulated_package(struct simulated *sim, const char *name, const char *version);

/* Thread 0 is the main thread. */
void simulated_cpu(struct simulated *sim, ProfileProcess *process, size_t thread, const char *stack,
                   double seconds);
void simulated_blocked(struct simulated *sim, ProfileProcess *process, size_t thread,
                       const char *stack, double seconds);

/* Encodes the profile as it now is into upload.profile. */
const Upload *simulated_upload(struct simulated *sim);

#endif
