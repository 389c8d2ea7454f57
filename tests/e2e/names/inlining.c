/* Spends its time in a function that is inlined. */
#include "tests/support/programs/spin.h"

int main(void)
{
    spin(0.2);
    return 0;
}
