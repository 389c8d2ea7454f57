/* Linked into the sampler, it has files found as before glibc 2.35, which brought _dl_find_object.
 */
#include "sampler/unwind/object.h"

__typeof__(object_init) __real_object_init;
__typeof__(object_init) __wrap_object_init;

void __wrap_object_init(object_finder *finder)
{
    (void)finder;
    __real_object_init(NULL);
}
