// A region that an exception ends.
#include <siteprof.h>

#include <cstdio>

int main()
{
    for (int i = 0; i < 3; i++) {
        try {
            siteprof_region region("solve");
            throw i;
        } catch (int) {
            std::puts("done");
        }
    }
}
