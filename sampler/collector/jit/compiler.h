/* Finds out which just-in-time compiler a process has, and keeps up with what it lists. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_JIT_COMPILER_H
#define SITEPROF_SAMPLER_COLLECTOR_JIT_COMPILER_H

#include "sampler/collector/jit/compiler_state.h"

struct compiler *compiler_create(const struct watch *watch);
void compiler_destroy(struct compiler *compiler);

/* Reads what the compiler has listed since the last time. The era rises by two. */
void compiler_catch_up(struct collector *collector, struct watch *watch);

/* V8 maps its builtins a second time, beside its generated code, and lists them nowhere. */
bool compiler_has_builtins_at(const struct watch *watch, uint64_t address);

/* The first bytes of code that a perf map lists; 0 if they cannot be read. */
uint64_t compiler_read_mark(void *watch, uint64_t start);

#endif
