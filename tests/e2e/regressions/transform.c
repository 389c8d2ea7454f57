/* A library in a fast and a slow build. */
#include "tests/support/programs/spin.h"

#ifndef SECONDS
#define SECONDS 0.2
#endif

/* As conda's packages have it, until they are installed. */
const char transform_data_folder[] = "/placeholder_/share";

void transform(void);

APART void transform(void)
{
    spin(SECONDS);
}
