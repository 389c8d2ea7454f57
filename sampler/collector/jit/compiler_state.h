/* What the collector knows of one process's just-in-time compiler. Private to this folder. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_JIT_COMPILER_STATE_H
#define SITEPROF_SAMPLER_COLLECTOR_JIT_COMPILER_STATE_H

#include "sampler/collector/core/watch.h"
#include "sampler/collector/jit/gdb_list.h"
#include "sampler/collector/jit/hotspot.h"
#include "sampler/collector/jit/jitdump.h"

/* For so long, code that a JVM has now is taken to be what a sample found there, unless it has
 * been seen to free code. HotSpot does so only some sweeps or collections after that last ran. */
#define JVM_TRUST_NS (2 * NS_PER_S)

enum compiler_kind {
    COMPILER_OTHER,
    COMPILER_HOTSPOT,
    COMPILER_V8,
    COMPILER_JULIA,
};

struct compiler {
    enum compiler_kind kind;
    uint32_t era;
    uint32_t round_eras[2]; /* at the ends of the last two rounds, the later one first */
    uint64_t round_ns;      /* the end of the last round */
    uint64_t read_ns;       /* when its lists were last read */
    bool is_late;           /* samples have waited for longer than JVM_TRUST_NS */

    uint64_t generation; /* of the list of files that was surveyed */
    uint64_t surveyed_ns;
    bool has_missed;       /* since then, an address has had no name */
    bool has_foreign_code; /* of a second compiler, which may keep no frame pointers */
    struct address_range builtins;

    int temporary_fd; /* the process's /tmp */
    struct code_file perf_map;
    struct jitdump jitdump;
    struct gdb_list gdb_list;
    uint32_t gdb_list_module; /* the last in which that was looked for */

    bool jvm_is_readable;
    bool jvm_is_hinted;
    bool jvm_frees_code; /* it has been seen to */
    struct hotspot jvm;
    struct code_map jvm_blobs;
    struct code_map jvm_methods; /* of interpreted frames, each one byte at its own address */
};

#endif
