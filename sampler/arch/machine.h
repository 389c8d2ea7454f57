/* All that the sampler knows of the processor. A port adds twins of these three headers. */
#ifndef SITEPROF_SAMPLER_ARCH_MACHINE_H
#define SITEPROF_SAMPLER_ARCH_MACHINE_H

#if defined(__x86_64__)
#include "sampler/arch/x86_64.h"
#include "sampler/arch/x86_64_entries.h"
#include "sampler/arch/x86_64_signals.h"
#else
#error "siteprof's sampler runs on x86-64 only"
#endif

#endif
