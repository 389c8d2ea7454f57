/* Patches a file's functions to go through stubs, which lie near enough for a jump of 32 bits.
 * No thread may be running that file's code, except the caller. */
#ifndef SITEPROF_SAMPLER_COUNTS_STUBS_H
#define SITEPROF_SAMPLER_COUNTS_STUBS_H

#include "sampler/counts/gates.h"
#include "sampler/counts/image.h"
#include "sampler/counts/site.h"

/* Takes sites that survey.h has seen, and refuses those that it cannot patch. */
void stubs_install(const struct file_image *image, struct sites sites);

/* For a file that has been unloaded. */
void stubs_remove(const Elf64_Phdr *file_headers);

/* For an address in a stub: the one in the function whose unwind data holds there. Otherwise 0.
 * Runs in the sampler's signal handler. */
uintptr_t stubs_origin_of(uintptr_t pc);

/* Where the stub that holds `pc` runs the instruction of `address`, if it does; else that address.
 */
uintptr_t stubs_resume_at(uintptr_t pc, uintptr_t address);

/* Calls `note` for each function whose patch has been overwritten. */
void stubs_find_bypassed(void (*note)(uint16_t index));

#endif
