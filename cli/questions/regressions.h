/* `siteprof regressions` and `siteprof site-events`. */
#ifndef SITEPROF_CLI_QUESTIONS_REGRESSIONS_H
#define SITEPROF_CLI_QUESTIONS_REGRESSIONS_H

#include "cli/questions/question.h"

extern const struct question_command regressions_question;
extern const struct question_command site_events_question;

#endif
