/* A library in a fast and a slow build. */
#include "tests/support/programs/spin.h"

#ifndef SECONDS
#define SECONDS 0.2
#endif

void transform(void);

APART void transform(void)
{
    spin(SECONDS);
}
