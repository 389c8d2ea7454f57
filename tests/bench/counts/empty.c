#include "tests/bench/counts/empty.h"

DEFINE_ROUTINE(in_library)
DEFINE_ROUTINE(twin_in_library)
DEFINE_ROUTINE(dgemm_)
DEFINE_ROUTINE(twin_of_dgemm)
