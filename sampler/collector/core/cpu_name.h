/* The processor's name. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_CPU_NAME_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_CPU_NAME_H

#include <stddef.h>

/* `cpu_info` is the text of /proc/cpuinfo. The name is empty if that does not tell. */
void cpu_name_find(const char *cpu_info, char *name, size_t size);

#endif
