/* Notices file I/O that the wrappers cannot count, so that the report can say so. */
#ifndef SITEPROF_SAMPLER_FULL_BYPASS_H
#define SITEPROF_SAMPLER_FULL_BYPASS_H

/* For each function that a library refers to which was loaded with RTLD_DEEPBIND. */
void bypass_note_deep_reference(const char *name);

#endif
