/* The exported MPI functions, made from the table. Each call has both of its names, because Open
 * MPI's Fortran bindings call PMPI_NAME, MPICH's call MPI_NAME, and its mpi_f08 calls both. */
#include "sampler/full/mpi_pass.h"
#include "sampler/preload/next.h"

#define LIST_1(item) item(0)
#define LIST_2(item) LIST_1(item), item(1)
#define LIST_3(item) LIST_2(item), item(2)
#define LIST_4(item) LIST_3(item), item(3)
#define LIST_5(item) LIST_4(item), item(4)
#define LIST_6(item) LIST_5(item), item(5)
#define LIST_7(item) LIST_6(item), item(6)
#define LIST_8(item) LIST_7(item), item(7)
#define LIST_9(item) LIST_8(item), item(8)
#define LIST_10(item) LIST_9(item), item(9)
#define LIST_11(item) LIST_10(item), item(10)
#define LIST_12(item) LIST_11(item), item(11)
#define LIST_13(item) LIST_12(item), item(12)

/* The LIST_n that has as many items as there are roles. */
#define FOURTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, list, ...) list
#define LIST_FOR(...)                                                                              \
    FOURTEENTH(__VA_ARGS__, LIST_13, LIST_12, LIST_11, LIST_10, LIST_9, LIST_8, LIST_7, LIST_6,    \
               LIST_5, LIST_4, LIST_3, LIST_2, LIST_1, )

#define PARAMETER(number) mpi_word argument_##number
#define ARGUMENT(number) argument_##number

#define DEFINE(symbol, name, spelling, list)                                                       \
    EXPORT int symbol(list(PARAMETER));                                                            \
    EXPORT int symbol(list(PARAMETER))                                                             \
    {                                                                                              \
        mpi_word arguments[MPI_ARGUMENTS_MAX] = {list(ARGUMENT)};                                  \
                                                                                                   \
        return mpi_pass(CALL_##name, spelling, arguments, __builtin_return_address(0));            \
    }

#define DEFINE_ONE(name, kind, ...)                                                                \
    DEFINE(MPI_##name, name, 0, LIST_FOR(__VA_ARGS__))                                             \
    DEFINE(PMPI_##name, name, SPELLED_PMPI, LIST_FOR(__VA_ARGS__))

#define DEFINE_BOTH(name, kind, ...)                                                               \
    DEFINE_ONE(name, kind, __VA_ARGS__)                                                            \
    DEFINE(MPI_##name##_c, name, SPELLED_WIDE, LIST_FOR(__VA_ARGS__))                              \
    DEFINE(PMPI_##name##_c, name, SPELLED_PMPI | SPELLED_WIDE, LIST_FOR(__VA_ARGS__))

MPI_CALLS(DEFINE_ONE, DEFINE_BOTH)
