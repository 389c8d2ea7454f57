#include "sampler/collector/core/cpu_name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sampler/collector/core/procfs.h"

#define ARM 0x41
#define CAVIUM 0x43
#define FUJITSU 0x46

static const struct {
    unsigned long implementer;
    unsigned long part;
    const char *name;
} arm_cores[] = {
    {ARM, 0xd0c, "Arm Neoverse N1"},     {ARM, 0xd49, "Arm Neoverse N2"},
    {ARM, 0xd8e, "Arm Neoverse N3"},     {ARM, 0xd40, "Arm Neoverse V1"},
    {ARM, 0xd4f, "Arm Neoverse V2"},     {ARM, 0xd84, "Arm Neoverse V3"},
    {CAVIUM, 0x0af, "Cavium ThunderX2"}, {FUJITSU, 0x001, "Fujitsu A64FX"},
};

/* The numbers of an unknown core still tell one kind of node from another. */
static void name_arm_core(unsigned long implementer, unsigned long part, char *name, size_t size)
{
    snprintf(name, size, "aarch64, implementer 0x%02lx, part 0x%03lx", implementer, part);
    for (size_t i = 0; i < sizeof arm_cores / sizeof *arm_cores; i++) {
        if (arm_cores[i].implementer == implementer && arm_cores[i].part == part)
            snprintf(name, size, "%s", arm_cores[i].name);
    }
}

/* On Arm the kernel gives two numbers, and as a model at most the architecture's version. */
void cpu_name_find(const char *cpu_info, char *name, size_t size)
{
    const char *implementer = procfs_field(cpu_info, "CPU implementer\t: ");
    const char *part = procfs_field(cpu_info, "CPU part\t: ");
    const char *model = procfs_field(cpu_info, "model name\t: ") ?: "";

    if (implementer && part)
        name_arm_core(strtoul(implementer, NULL, 16), strtoul(part, NULL, 16), name, size);
    else
        snprintf(name, size, "%.*s", (int)strcspn(model, "\n"), model);
}
