/* Every bound on what a profile may hold. Writers stay below them and readers refuse more. */
#ifndef SITEPROF_COMMON_BASE_LIMITS_H
#define SITEPROF_COMMON_BASE_LIMITS_H

#define KIB 1024UL
#define MIB (1024 * KIB)

#define LIMIT_PROFILE_BYTES (32 * MIB) /* compressed */
#define LIMIT_UPLOAD_BYTES (LIMIT_PROFILE_BYTES + 64 * KIB)
#define LIMIT_INFLATED_BYTES (128 * MIB)
#define LIMIT_DECODED_BYTES (384 * MIB) /* of memory, once unpacked */

#define LIMIT_STACK_DEPTH 1024 /* frames, beside the mark of a cut */
#define LIMIT_MODULES 16384
#define LIMIT_PACKAGES 2000
#define LIMIT_FUNCTIONS 500000
#define LIMIT_CALLS 4000000
#define LIMIT_PROCESSES 20000 /* on one node, in one step */
#define LIMIT_THREADS 4096    /* at once in one process */
#define LIMIT_RANKS 16000000
#define LIMIT_TEXT_BYTES 1024 /* longer names and commands are cut */
#define LIMIT_BUILD_ID_BYTES 64
#define LIMIT_DURATION_US (400 * 86400000000ULL) /* of a process */
#define LIMIT_GPU_US (128 * LIMIT_DURATION_US)   /* of a kernel, in all its streams */
#define LIMIT_TIME_US 7258118400000000ULL        /* the year 2200 */

#define LIMIT_COUNTERS 8 /* hardware events of one process */
#define LIMIT_LINES 1000 /* of source, in one process */
#define LIMIT_TICKS 512  /* in a timeline */
#define TICKS_PER_MARK 16

#define LIMIT_LOOPS 128 /* of one process, as are the functions that hold them */

#define LIMIT_REGIONS 256 /* named by one process */
#define LIMIT_REGION_NAME_BYTES 64

#define LIMIT_GPUS 64        /* of one node, instances of MIG included */
#define LIMIT_GPU_SLICES 128 /* of one's time */

#define LIMIT_MPI_CALLS 256  /* kinds of call, in one process, as are peers and files */
#define LIMIT_TIME_BINS 4096 /* of one call */
#define LIMIT_PEERS 16384
#define LIMIT_FILES 256
#define LIMIT_SIZE_CLASSES 48

#define LIMIT_HEAP_STACKS 1024 /* of one process */
#define LIMIT_HEAP_SLICES 48
#define LIMIT_HEAP_BYTES (1ULL << 52)
#define LIMIT_WISHES 64              /* items of SITEPROF_FUNCTIONS */
#define LIMIT_COUNTED_FUNCTIONS 8192 /* in one process, as are the matrices' shapes */
#define LIMIT_SHAPES 2048

#define LIMIT_RATE_HZ 1000

#endif
