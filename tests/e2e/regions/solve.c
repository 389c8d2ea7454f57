/* Oldest C: three calls of a region, and one more while sampling is stopped. */
#include <stdio.h>

#include "sampler/include/siteprof.h"

int main(void)
{
    int i;

    for (i = 0; i < 4; i++) {
        if (i == 3)
            siteprof_stop();
        siteprof_region_begin("solve");
        siteprof_region_end("solve");
    }
    siteprof_start();
    puts("done");
    return 0;
}
