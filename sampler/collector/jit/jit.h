/* Names the frames in code that a just-in-time compiler made: from a JVM's memory, a perf map, a
 * jitdump or GDB's list. Nothing is done for a process until a sample has such a frame. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_JIT_JIT_H
#define SITEPROF_SAMPLER_COLLECTOR_JIT_JIT_H

#include "sampler/collector/core/watch.h"

/* These give a function of the state, or 0 if the name is not certain. `tag` is of the era in which
 * the sample was taken (sampler/jit_hints.h), or 0 for one taken since the round before this. */
uint32_t jit_function_at(struct collector *collector, struct watch *watch, uint64_t address,
                         uint32_t tag);
uint32_t jit_java_method(struct collector *collector, struct watch *watch, uint64_t method,
                         uint32_t tag);

/* The process's samples up to `now_ns` have been read. */
void jit_end_round(struct watch *watch, uint64_t now_ns);

/* Opens its files now, so that they may be removed. */
void jit_hold_files(struct collector *collector, struct watch *watch);

void jit_release(struct watch *watch);

#endif
