/* Built twice under two names of one length, so that both land on the same addresses. */
#include "tests/support/programs/spin.h"

#ifndef WORK
#define WORK work_of_one
#endif

void plugin_run(double seconds);

APART static void WORK(double seconds)
{
    spin(seconds);
}

APART void plugin_run(double seconds)
{
    WORK(seconds);
}
