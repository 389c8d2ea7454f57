/* The names of the files in a node's spool. */
#ifndef SITEPROF_COMMON_SITE_SPOOL_NAMES_H
#define SITEPROF_COMMON_SITE_SPOOL_NAMES_H

/* Names read JOB.RESTART.UID.STEP.START.SEQUENCE and then one of these. */
#define SPOOL_WAITING ".upload"
#define SPOOL_REJECTED ".rejected"

/* Lists what was dropped, until `siteprof flush` has told of it. */
#define SPOOL_DROPPED_LIST "dropped"

#endif
