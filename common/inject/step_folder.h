/* The folder on tmpfs that a step, or a `siteprof run`, keeps its samples in. It belongs to whoever
 * makes it; only the segment folder inside belongs to the job's user. */
#ifndef SITEPROF_COMMON_INJECT_STEP_FOLDER_H
#define SITEPROF_COMMON_INJECT_STEP_FOLDER_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/base/error.h"

/* In a batch step's folder: the job's restart count as a uint32_t, once the script has started. */
#define STEP_RESTART_COUNT "restart"

/* The collector's state, which it is handed open, since the job's user may not open it. */
#define STEP_STATE "state"

/* `path` ends in XXXXXX, which is replaced. */
int step_folder_create(char *path, uid_t uid, gid_t gid, struct error *err);

/* Safe for root: it follows no link, and enters no other file system. */
void step_folder_remove(const char *path);

/* False once its removal has begun. What is left then would give an empty profile. */
bool step_folder_is_whole(const char *path);

/* Marks the folder as a living step's for as long as the returned descriptor is open. Or -1. */
int step_folder_claim(const char *path);
bool step_folder_is_claimed(int fd);

#endif
