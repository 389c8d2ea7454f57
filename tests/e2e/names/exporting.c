/* A plug-in that exports the function in which it works. It is built under two names of one length,
 * so that both land on the same addresses. */
#include "tests/support/programs/spin.h"

void WORK(double seconds);
void plugin_run(double seconds);

APART void WORK(double seconds)
{
    spin(seconds);
}

APART void plugin_run(double seconds)
{
    WORK(seconds);
}
