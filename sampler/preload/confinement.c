/* Stops sampling in a process that confines itself with seccomp, whose filter may kill it for any
 * system call of ours. A filter can be set without libc, but never by an ordinary user before
 * PR_SET_NO_NEW_PRIVS, so that is taken as the sign too. A program that it execs starts afresh. */
#include <stdarg.h>

#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/thread.h"

#define ARGUMENTS 4

EXPORT int prctl(int option, ...)
{
    unsigned long values[ARGUMENTS];
    va_list arguments;

    va_start(arguments, option);
    for (int i = 0; i < ARGUMENTS; i++)
        values[i] = va_arg(arguments, unsigned long);
    va_end(arguments);
    if ((option == PR_SET_SECCOMP || option == PR_SET_NO_NEW_PRIVS) && process_is_sampled()) {
        struct segment_header *header = writer_header();

        process.confined = true;
        thread_stop_all();
        if (header)
            process_catch_up(header);
        /* Mode heap can record nothing more, and so could not say this itself. */
        if (header && header->areas[AREA_HEAP].state == AREA_OPEN)
            header->areas[AREA_HEAP].state = AREA_INCOMPLETE;
    }
    return next()->prctl(option, values[0], values[1], values[2], values[3]);
}
