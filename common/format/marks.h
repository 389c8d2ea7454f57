/* Names that the collector gives to time which is in no function, and that the analysis knows. */
#ifndef SITEPROF_COMMON_FORMAT_MARKS_H
#define SITEPROF_COMMON_FORMAT_MARKS_H

#define NAME_STARTUP "[starting the program]"
#define NAME_PATCHING "siteprof_patch_at_start" /* mode counts' part of that */
#define NAME_SYSTEM_TIME "[system time]"

#endif
