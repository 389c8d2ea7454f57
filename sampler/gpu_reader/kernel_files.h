/* The small files of /proc and /sys in which drivers tell of their devices. */
#ifndef SITEPROF_SAMPLER_GPU_READER_KERNEL_FILES_H
#define SITEPROF_SAMPLER_GPU_READER_KERNEL_FILES_H

#include <glob.h>
#include <stdbool.h>
#include <stddef.h>

/* Reads at most `size` - 1 bytes, without the last line's end. A failure leaves "". */
bool kernel_file_text(const char *folder, const char *name, char *text, size_t size);

/* NAN if it cannot be read. */
double kernel_file_number(const char *folder, const char *name);

/* The number after `label`; NAN if there is none. */
double kernel_text_field(const char *text, const char *label);
double kernel_file_field(const char *folder, const char *name, const char *label);

/* The paths below `folder` that match, in order. Release them with globfree(). */
glob_t kernel_files_like(const char *folder, const char *pattern);

#endif
