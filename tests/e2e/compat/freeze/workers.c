/* Forks three workers, each with more to do than the last. */
#include <sys/wait.h>
#include <unistd.h>

#include "tests/e2e/report/work.h"

#define WORKERS 3

NAMED static void work(int worker)
{
    burn(0.3 + 0.1 * worker);
}

int main(void)
{
    for (int worker = 0; worker < WORKERS; worker++) {
        if (fork() == 0) {
            work(worker);
            return 0;
        }
    }
    while (wait(NULL) > 0)
        continue;
    return 0;
}
