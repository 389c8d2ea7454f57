/* Gives a simulated process a hot loop. */
#ifndef SITEPROF_TESTS_SUPPORT_SIMULATED_LOOPS_H
#define SITEPROF_TESTS_SUPPORT_SIMULATED_LOOPS_H

#include "tests/support/simulated.h"

/* An innermost loop on arrays at solver.c:12, inside one at line 11, in the user's own code. A test
 * may change any field before it adds it. */
struct simulated_loop {
    ProfileLoops message;
    ProfileLoops__Code code;
    ProfileLoops__Loop outer;
    ProfileLoops__Loop inner;
    ProfileLine places[2];
    ProfileLoops__Code *codes[1];
    ProfileLoops__Loop *loops[2];
    uint64_t work_us[PROFILE_LOOPS__WORK__OTHER_512 + 1];
};

/* `function` is the name of one that the profile has by now. */
void simulated_loop_init(struct simulated_loop *loop, const struct simulated *sim,
                         const char *function, ProfileLoops__Work work, double seconds);
void simulated_loop_add(const struct simulated_loop *loop, struct simulated *sim,
                        ProfileProcess *process);

#endif
