/* Takes a loaded file through the stages: choice.h, survey.h, listing.h and stubs.h. */
#ifndef SITEPROF_SAMPLER_COUNTS_FILES_H
#define SITEPROF_SAMPLER_COUNTS_FILES_H

#include "sampler/counts/image.h"

enum file_stage {
    FILE_MAPPED,    /* the loader has yet to relocate it */
    FILE_RELOCATED, /* no other thread can be running its code */
    FILE_IN_USE,
};

void files_count_functions(const struct linked_file *file, enum file_stage stage);

/* Has the function of the loader's file at `entry` go through gate_loader. */
bool files_hook_loader(const struct linked_file *file, uintptr_t entry);

#endif
