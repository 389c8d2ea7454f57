/* A library to strip, whose calls end in a jump to code with no name. */
#include "tests/e2e/report/work.h"

void first(double seconds);
void second(double seconds);

static NAMED void work(double seconds)
{
    burn(seconds);
}

void first(double seconds)
{
    work(seconds);
}

void second(double seconds)
{
    work(2 * seconds);
}
