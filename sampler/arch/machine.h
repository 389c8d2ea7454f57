/* All that the sampler knows of the processor. Sampling from outside needs the first of
 * x86-64's three headers, and the preloaded libraries all of them. */
#ifndef SITEPROF_SAMPLER_ARCH_MACHINE_H
#define SITEPROF_SAMPLER_ARCH_MACHINE_H

#if defined(__x86_64__)
#include "sampler/arch/x86_64.h"
#include "sampler/arch/x86_64_entries.h"
#include "sampler/arch/x86_64_signals.h"
#elif defined(__aarch64__)
#include "sampler/arch/aarch64.h"
#else
#error "siteprof runs on x86-64 and aarch64 only"
#endif

/* A call leaves its return address in a register, and not on the stack. */
#define MACHINE_HAS_LINK_REGISTER (REGISTER_RETURN != REGISTER_PC)

#define REGISTER_BIT(number) ((uint64_t)1 << (number))

#define RAW_SYSCALL(...) RAW_SYSCALL_6(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define RAW_SYSCALL_6(number, a, b, c, d, e, f, ...)                                               \
    machine_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#endif
