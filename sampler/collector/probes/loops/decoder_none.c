#include "sampler/collector/probes/loops/decoder.h"

bool decoder_is_built(void)
{
    return false;
}

int decoder_list(const struct machine_code *code, operation_list *operations)
{
    (void)code;
    (void)operations;
    return -1;
}

bool decoder_reaches(const struct machine_code *code, size_t offset)
{
    (void)code;
    (void)offset;
    return false;
}
