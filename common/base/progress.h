/* One line on stderr that tells a person what they are waiting for, and for how long. It appears
 * only on a terminal, in the foreground, once the work has taken a second. */
#ifndef SITEPROF_COMMON_BASE_PROGRESS_H
#define SITEPROF_COMMON_BASE_PROGRESS_H

/* Begins the line or changes its text. Print nothing, and do not fork, until it is hidden. */
void progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Erases the line, if there is one. */
void progress_hide(void);

#endif
